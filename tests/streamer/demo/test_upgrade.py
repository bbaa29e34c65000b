"""The recording that ships with the package."""

import gzip
import re

from scripts.stage_demo import LABEL, RECORDING
from streamer.replay import Replay


def test_it_shows_both_races_and_nothing_else():
    report = Replay([str(RECORDING)]).run().report
    roots = [each for each in report.findings if not each.caused_by and each.severity != "info"]
    assert sorted((each.rule, each.severity, each.subject) for each in roots) == [
        ("early-clusteroperator", "error", "ClusterOperator/cloud-bridge"),
        ("stale-prerequisite", "error", "Deployment/payments/ledger-operator"),
        ("stale-prerequisite", "warning", "Deployment/storage/backup-operator"),
    ]
    assert LABEL in report.coverage.notices
    assert (report.coverage.gaps, report.coverage.skipped) == ((), ())


def test_it_names_no_address_or_path_of_the_machine_that_staged_it():
    assert not re.search(rb"127\.0\.0\.1|localhost|/tmp/|/home/|/root/", gzip.decompress(RECORDING.read_bytes()))
