"""The deployment files, checked by their own tools."""

import argparse
import json
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from whisk_services.cli import run
from whisk_services.kafka.topics import DEFAULT_PARTITIONS, SETTINGS

ROOT = Path(__file__).resolve().parents[2]


def output(*command):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]) and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            return json.loads(output(*command, "config", "--format", "json"))["services"]
    pytest.skip("needs Docker Compose 2 or later")


def test_compose_has_every_service_and_publishes_only_to_this_machine(compose):
    assert compose.keys() == {"kafka", "ingest", *run.STAGES, "prometheus", "grafana"}
    assert {port["host_ip"] for service in compose.values() for port in service.get("ports", ())} == {"127.0.0.1"}
    mounts = [each for service in compose.values() for each in service.get("volumes", ()) if each["type"] == "bind"]
    assert mounts and all(Path(each["source"]).exists() for each in mounts)


def test_compose_workers_can_be_scaled(compose):
    for stage in run.STAGES[:-1]:
        assert not {"ports", "container_name", "volumes"} & compose[stage].keys()


def test_the_image_does_not_run_as_root():
    users = [line.split()[1] for line in (ROOT / "deploy/Dockerfile").read_text().splitlines() if line[:5] == "USER "]
    assert int(users[-1].split(":")[0]) > 0  # Kubernetes can check only a number


def test_prometheus_settings_and_alerts():
    assert "7 rules found" in output("promtool", "check", "config", "deploy/prometheus/prometheus.yml")
    assert "SUCCESS" in output("promtool", "test", "rules", "tests/deploy/alerts_test.yml")


@pytest.mark.skipif(not shutil.which("kubectl"), reason="needs kubectl")
def test_kubernetes_runs_each_stage_and_scales_it_on_its_own_input():
    objects = list(yaml.safe_load_all(output("kubectl", "kustomize", "deploy/kubernetes")))
    named = {(each["kind"], each["metadata"]["name"]): each for each in objects}
    parser = argparse.ArgumentParser()
    run.add_arguments(parser)
    inputs = dict(zip(run.STAGES, ("texts", "batches", "jobs", "paths", "results"), strict=True))
    for stage, topic in inputs.items():
        scaling = named["ScaledObject", f"whisk-{stage}"]["spec"]
        trigger = scaling["triggers"][0]["metadata"]
        assert (trigger["consumerGroup"], trigger["topic"]) == (
            f"whisk.{stage}",
            f"whisk.{topic}",
        ) and topic in SETTINGS
        assert trigger["bootstrapServers"] and scaling["maxReplicaCount"] == DEFAULT_PARTITIONS
        pod = named[scaling["scaleTargetRef"]["kind"], scaling["scaleTargetRef"]["name"]]["spec"]["template"]["spec"]
        (container,) = pod["containers"]
        assert parser.parse_args(container["args"][1:]).stage == stage
        assert pod["securityContext"]["runAsNonRoot"] and container["readinessProbe"]
