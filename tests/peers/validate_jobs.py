"""Checks job files against a JSON Schema with jsonschema, and prints a line for each that fails.

Usage: validate_jobs.py SCHEMA JOB...
"""

import json
import sys
from pathlib import Path

import yaml
from jsonschema import Draft7Validator


def main(schema_path: str, *jobs: str) -> int:
    schema = json.loads(Path(schema_path).read_text())
    Draft7Validator.check_schema(schema)
    validator = Draft7Validator(schema)
    status = 0
    for job in jobs:
        fault = next(validator.iter_errors(yaml.safe_load(Path(job).read_text())), None)
        if fault:
            print(f"{job}: {list(fault.path)}: {fault.message}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
