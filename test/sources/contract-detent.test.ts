import { sourceContract } from "./contract.ts";
import { detentHosts } from "./contract-detent.ts";

for (const [title, names] of Object.entries({ whole: ["alpha"], "split over two hosts": ["alpha", "beta"] })) {
  sourceContract(`detent, ${title}`, (history) => {
    const hosts = detentHosts(history, names);
    const broken = { ...hosts, alpha: { db: `${hosts.alpha.db}.gone` } };
    return { source: { type: "detent", hosts }, broken: { type: "detent", hosts: broken } };
  });
}
