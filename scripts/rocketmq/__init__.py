"""Real Apache RocketMQ on loopback."""
