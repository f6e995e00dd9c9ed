"""./dev produce TOPIC"""

import argparse
import sys

from scripts.kafka import shared
from tests.support.kafka import Kafka

parser = argparse.ArgumentParser(
    prog="./dev produce", description="Writes each line of standard input, as KEY VALUE, to the local Kafka."
)
parser.add_argument("topic", help="is created, with one partition, if it does not exist")
topic = parser.parse_args().topic

kafka = Kafka(shared.start())
if not kafka.partitions(topic):
    kafka.create_topic(topic)
records = [line.strip().partition(b" ")[::2] for line in sys.stdin.buffer if line.strip()]
kafka.produce(topic, records)
print(f"{len(records)} record(s) written to {topic}")
