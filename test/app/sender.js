// A thread of its own, so that the stand-in's work is not counted in the time to acknowledge.
import { once } from "node:events";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";

const { deliveries, urls, perSecond } = workerData;

async function post({ headers, body }, turn, dueAt) {
  const sent = request(urls[turn % urls.length], { method: "POST", headers }).end(body);
  // A replica that is killed can reset the connection after it has answered.
  sent.on("error", () => {});
  const [response] = await once(sent, "response");
  response.on("error", () => {}).resume();
  return { status: response.statusCode, ms: performance.now() - dueAt };
}

/** A live replica can fail too, by closing an idle connection just as it is used again. */
function deliver(delivery, turn, dueAt, tries = 6) {
  return post(delivery, turn, dueAt).catch(({ code }) =>
    tries > 1
      ? deliver(delivery, turn + 1, dueAt, tries - 1)
      : { status: code, ms: performance.now() - dueAt },
  );
}

const start = performance.now();
const answers = [];
for (const [index, delivery] of deliveries.entries()) {
  const dueAt = start + (index * 1000) / perSecond;
  while (dueAt > performance.now()) await sleep(dueAt - performance.now());
  answers.push(deliver(delivery, index, dueAt));
}
parentPort.postMessage(await Promise.all(answers));
