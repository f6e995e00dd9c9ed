"""What the end-to-end tests share: an independent Kafka client, process supervision and waiting."""
