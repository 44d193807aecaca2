import { Probot, Server } from "probot";

// Probot's own server with a handler that does nothing: the yardstick for acknowledgements.
const { APP_ID: appId, PRIVATE_KEY: privateKey, WEBHOOK_SECRET: secret, GITHUB_API_URL: baseUrl, PORT } = process.env;
const probot = await new Probot({ appId, privateKey, logLevel: "silent" }).ready();
const server = new Server({
  host: "127.0.0.1",
  port: Number(PORT),
  log: probot.log,
  Probot: Probot.defaults({ appId, privateKey, secret, baseUrl, log: probot.log }),
});
await server.load((app) => app.on("issue_comment.created", () => {}));
await server.start();
console.log(JSON.stringify({ port: Number(PORT) }));
