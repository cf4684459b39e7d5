// Counts through the Sentinel on the given port until the key "stop" exists. SentinelClientsIT runs it.
const { setTimeout: sleep } = require('node:timers/promises');
const { Redis } = require('ioredis');

const redis = new Redis({ sentinels: [{ host: '127.0.0.1', port: Number(process.argv[2]) }], name: 'mymaster' });
redis.on('error', (error) => console.log(error.message));

async function count() {
  for (;;) {
    try {
      await redis.incr('ioredis');
      if (await redis.exists('stop')) return;
    } catch (duringFailover) {
      console.log(duringFailover.message);
    }
    await sleep(10);
  }
}

count().then(() => redis.disconnect());
