// BullMQ against the server on the loopback port that is the first argument. BullMqIT runs this.
'use strict';

const assert = require('node:assert/strict');
const { once } = require('node:events');
const { test } = require('node:test');
const { FlowProducer, Queue, QueueEvents, Worker } = require('bullmq');

const connection = { host: '127.0.0.1', port: Number(process.argv[2]) };
const HOUR = 3_600_000;
let queues = 0;

/** Runs a test on a queue of its own. `work` starts a worker, and `finished` awaits a job's result. */
function scenario(sentence, body) {
  test(sentence, { timeout: 30_000 }, async (t) => {
    const errors = [];
    const opened = [];
    const open = (client) => {
      opened.unshift(client.on('error', (error) => errors.push(error)));
      return client;
    };
    t.after(async () => {
      for (const client of opened) await client.close();
      assert.deepEqual(errors, []);
    });
    const name = `queue${++queues}`;
    const queue = open(new Queue(name, { connection }));
    const events = open(new QueueEvents(name, { connection, lastEventId: '0' }));
    await body({
      queue,
      events,
      open,
      work: (processor, options) => open(new Worker(name, processor, { connection, ...options })),
      finished: (job) => job.waitUntilFinished(events),
    });
  });
}

scenario('each job runs once among two workers, with its data intact', async ({ queue, work, finished }) => {
  const runs = [];
  const echo = async (job) => {
    runs.push(job.data.n);
    return job.data;
  };
  work(echo, { concurrency: 4 });
  work(echo, { concurrency: 4 });
  const data = Array.from({ length: 50 }, (_, n) => ({ n, text: 'né\0🙂', big: 2 ** 53 - 1 }));
  const jobs = await queue.addBulk(data.map((each) => ({ name: 'echo', data: each })));
  for (const [n, job] of jobs.entries()) assert.deepEqual(await finished(job), data[n]);
  assert.deepEqual(runs.sort((a, b) => a - b), data.map(({ n }) => n));
  assert.equal(await queue.getCompletedCount(), 50);
});

scenario('a delayed job waits until it is due or promoted', async ({ queue, work, finished }) => {
  work(async () => Date.now());
  const later = await queue.add('later', {}, { delay: HOUR });
  const soon = await queue.add('soon', {}, { delay: 200 });
  assert.ok((await finished(soon)) >= soon.timestamp + 200);
  assert.equal(await later.getState(), 'delayed');
  await later.promote();
  await finished(later);
  assert.equal(await queue.getDelayedCount(), 0);
});

scenario('a job is retried until it succeeds or runs out of attempts', async ({ queue, work, finished }) => {
  work(async (job) => {
    if (job.attemptsMade < job.data.failures) throw new Error(`failure ${job.attemptsMade + 1}`);
    return job.attemptsMade;
  });
  const options = { attempts: 3, backoff: { type: 'exponential', delay: 20 } };
  assert.equal(await finished(await queue.add('flaky', { failures: 2 }, options)), 2);
  await assert.rejects(finished(await queue.add('broken', { failures: 9 }, options)), /failure 3/);
  const failed = await queue.getFailed();
  assert.deepEqual(failed.map((job) => [job.name, job.attemptsMade]), [['broken', 3]]);
});

scenario('jobs run by priority, and in order of arrival within one', async ({ queue, work, finished }) => {
  // The lowest priority gives scores just under 2^53, where a lost digit would merge neighbours.
  const lowest = 2 ** 21 - 1;
  const priorities = { z: lowest, c: 5, y: lowest, a: 1, x: lowest, b: 5, plain: 0 };
  const jobs = {};
  for (const [name, priority] of Object.entries(priorities)) {
    jobs[name] = await queue.add(name, {}, { priority });
  }
  const order = [];
  work(async (job) => order.push(job.name));
  for (const job of Object.values(jobs)) await finished(job);
  assert.deepEqual(order, ['plain', 'a', 'c', 'b', 'z', 'y', 'x']);
});

scenario("a flow's parent runs on the results of its children", async ({ queue, open, work, finished }) => {
  const node = (value, ...children) => ({ name: 'sum', queueName: queue.name, data: { value }, children });
  const flows = open(new FlowProducer({ connection }));
  const { job: root } = await flows.add(node(1, node(20, node(300), node(4000)), node(50000)));
  assert.equal(await root.getState(), 'waiting-children');
  work(async (job) => Object.values(await job.getChildrenValues()).reduce((a, b) => a + b, job.data.value));
  assert.equal(await finished(root), 54321);
});

scenario("events tell a job's life in order", async ({ queue, events, work }) => {
  const seen = [];
  for (const kind of ['added', 'waiting', 'active', 'progress', 'completed']) {
    events.on(kind, (event) => seen.push([kind, event.jobId, event.data ?? event.returnvalue]));
  }
  const completed = once(events, 'completed');
  await queue.add('report', {}, { jobId: 'monthly' });
  work(async (job) => {
    await job.updateProgress({ pages: 3 });
    return 'sent';
  });
  await completed;
  assert.deepEqual(seen, [
    ['added', 'monthly', undefined],
    ['waiting', 'monthly', undefined],
    ['active', 'monthly', undefined],
    ['progress', 'monthly', { pages: 3 }],
    ['completed', 'monthly', 'sent'],
  ]);
});

scenario('a job whose worker went silent is given to another', async ({ queue, work, finished }) => {
  const job = await queue.add('orphan', {});
  const silent = work(null, { lockDuration: 100 });
  assert.equal((await silent.getNextJob('token')).id, job.id);
  work(async (taken) => taken.stalledCounter, { stalledInterval: 100 });
  assert.equal(await finished(job), 1);
});

scenario('a scheduler repeats its job up to its limit', async ({ queue, events, work }) => {
  let runs = 0;
  const thrice = new Promise((done) => events.on('completed', () => ++runs === 3 && done()));
  work(async () => {});
  await queue.upsertJobScheduler('tick', { every: 100, limit: 3 });
  await thrice;
  assert.deepEqual(await queue.getJobCounts('completed', 'delayed'), { completed: 3, delayed: 0 });
});

scenario('jobs can be changed, retried and removed while their queue is paused', async ({ queue, work, finished }) => {
  const worker = work(async (job) => {
    await job.log('began');
    throw new Error('refused');
  }, { metrics: { maxDataPoints: 10 } });
  const failing = await queue.add('failing', {});
  await assert.rejects(finished(failing), /refused/);
  await worker.close();
  await queue.pause();

  await failing.retry();
  await failing.updateData({ again: true });
  await failing.changePriority({ priority: 3 });
  const later = await queue.add('later', {}, { delay: HOUR, deduplication: { id: 'once' } });
  assert.equal((await queue.add('twin', {}, { deduplication: { id: 'once' } })).id, later.id);
  await later.changeDelay(2 * HOUR);
  await (await queue.add('unwanted', {})).remove();
  assert.deepEqual(await queue.getCountsPerPriority([0, 3]), { 0: 0, 3: 1 });
  assert.deepEqual((await queue.getJobLogs(failing.id)).logs, ['began']);

  await queue.promoteJobs();
  await queue.resume();
  assert.deepEqual(await queue.clean(0, 0, 'prioritized'), [failing.id]);
  await queue.drain();
  assert.equal(await queue.count(), 0);
  await queue.obliterate();
});

scenario("a worker's rate limit holds jobs back", async ({ queue, work }) => {
  const jobs = await queue.addBulk([1, 2, 3].map((n) => ({ name: 'limited', data: n })));
  const worker = work(null, { limiter: { max: 2, duration: HOUR } });
  for (const job of jobs.slice(0, 2)) assert.equal((await worker.getNextJob('token')).id, job.id);
  assert.equal(await worker.getNextJob('token', { block: false }), undefined);
  assert.ok((await queue.getRateLimitTtl(2)) > 0);
});
