"""A long run of faults against a real cluster, judged only by what can be seen from outside the consumers."""
