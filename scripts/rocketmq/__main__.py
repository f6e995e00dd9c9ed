"""./dev rocketmq start|stop"""

from scripts.rocketmq import shared
from scripts.server import main

main("RocketMQ", shared.start, shared.stop)
