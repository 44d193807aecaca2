# The full image has the compiler that better-sqlite3 needs when no prebuilt binary fits.
FROM node:22-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json tsconfig.json ./
COPY scripts scripts
COPY src src
# `npm ci` also builds, through the prepare script.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 RECOVERY_DB=/data/state.db
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY templates templates
COPY app.yml ./
RUN ln -s /app/dist/bin/recovery.js /usr/local/bin/recovery && install -d -o node -g node -m 700 /data
# The node user, by number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/ready').then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["recovery"]
CMD ["serve"]
