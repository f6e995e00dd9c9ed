"""An ordinary consumer, without Lazaret. It never skips a record, so one that is not JSON stops it for good.

Usage: stubborn.py BROKERS GROUP TOPIC
"""

import json
import signal
import sys
import time

from confluent_kafka import Consumer, TopicPartition

brokers, group, topic = sys.argv[1:]
settings = {"bootstrap.servers": brokers, "group.id": group, "auto.offset.reset": "earliest"}
consumer = Consumer(settings | {"enable.auto.commit": "false"})
consumer.subscribe([topic])
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
try:
    while True:
        if (record := consumer.poll(0.2)) is None or record.error():
            continue
        try:
            print("handled", json.loads(record.value() or ""), flush=True)
            consumer.commit(message=record, asynchronous=False)
        except ValueError:
            time.sleep(0.2)
            consumer.seek(TopicPartition(topic, record.partition() or 0, record.offset() or 0))
finally:
    consumer.close()
