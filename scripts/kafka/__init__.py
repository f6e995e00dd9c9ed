"""Real Apache Kafka on loopback."""
