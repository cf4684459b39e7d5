// For bin/benchmark, with a port and a number of jobs as arguments: 50 producers add the jobs while
// a worker runs 50 at a time. Prints jobs a second, and the p50, p99 and worst milliseconds of an add.
'use strict';

const { Queue, Worker } = require('bullmq');

const [port, jobs] = process.argv.slice(2).map(Number);
const connection = { host: '127.0.0.1', port, retryStrategy: () => null };
const concurrency = 50;

function fail(error) {
  console.error(error.message);
  process.exit(1);
}

async function main() {
  const queue = new Queue('benchmark', { connection }).on('error', fail);
  const worker = new Worker(queue.name, async (job) => job.data.n, { connection, concurrency });
  worker.on('error', fail).on('failed', (_, error) => fail(error));
  await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);

  let added = 0;
  let completed = 0;
  const latencies = new Float64Array(jobs);
  const allCompleted = new Promise((done) => worker.on('completed', () => ++completed === jobs && done()));
  const produce = async () => {
    while (added < jobs) {
      const n = added++;
      const before = performance.now();
      await queue.add('job', { n }, { removeOnComplete: 1000 });
      latencies[n] = performance.now() - before;
    }
  };
  const start = performance.now();
  await Promise.all([allCompleted, ...Array.from({ length: concurrency }, produce)]);
  const seconds = (performance.now() - start) / 1000;

  latencies.sort();
  const quantiles = [0.5, 0.99, 0.999, 1].map((fraction) => latencies[Math.round(fraction * (jobs - 1))]);
  console.log([jobs / seconds, ...quantiles].join('\t'));
  await worker.close();
  await queue.close();
}

main().catch(fail);
