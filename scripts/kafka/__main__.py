"""./dev kafka start|stop"""

import argparse
import sys

from scripts.host import DevError
from scripts.kafka import shared


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev kafka", description="Runs Apache Kafka on loopback.")
    parser.add_argument("action", choices=["start", "stop"], help="start prints the address; stop deletes the data")
    if parser.parse_args().action == "start":
        print(shared.start())
    else:
        print("Kafka has stopped." if shared.stop() else "Kafka was not running.")


try:
    main()
except DevError as error:
    sys.exit(str(error))
