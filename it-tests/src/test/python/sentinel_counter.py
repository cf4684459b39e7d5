"""Counts through the Sentinel on the given port until the key "stop" exists. SentinelClientsIT runs it."""
import sys
import time

import redis

primary = redis.Sentinel([("127.0.0.1", int(sys.argv[1]))]).master_for("mymaster")
while True:
    try:
        primary.incr("redis-py")
        if primary.exists("stop"):
            break
    except (redis.ConnectionError, redis.TimeoutError) as during_failover:
        print(during_failover)
    time.sleep(0.01)
