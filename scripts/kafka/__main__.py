"""./dev kafka start|stop"""

from scripts.kafka import shared
from scripts.server import main

main("Kafka", shared.start, shared.stop)
