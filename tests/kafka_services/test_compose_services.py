"""The compose file's own commands, run as processes and scraped by a real Prometheus."""

import json
import os
import shutil
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from tests.kafka_services.rig import ROOT, STAGES, WHISK, free_ports, http, wait_for


@pytest.mark.timeout(600)
def test_the_compose_commands_fill_every_panel_of_the_dashboard(pipeline):
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text().replace("$$", "$"))["services"]
    *ports, prometheus_port = free_ports(7)
    (pipeline.folder / "data").mkdir()
    here = {  # What the image and compose's network would give, moved to this machine's loopback.
        "WHISK_KAFKA": pipeline.broker.address,
        "WHISK_HOST": "127.0.0.1",
        "WHISK_METRICS_HOST": "127.0.0.1",
        "WHISK_TOKEN": "",
        "WHISK_DATA": str(pipeline.folder / "data"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }

    def start(name, port):
        service = services[name]
        words = [word.replace("/examples", str(ROOT / "examples")) for word in service["command"]]
        variables = service["environment"] | here | {"WHISK_METRICS_PORT": str(port)}
        return pipeline.spawn(name, *service.get("entrypoint", [WHISK]), *words, **variables)

    settings = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())
    settings["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
    (job,) = settings["scrape_configs"]
    assert job.pop("dns_sd_configs")[0]["names"] == list(STAGES)
    job["static_configs"] = [{"targets": [f"127.0.0.1:{port}" for port in ports[:5]]}]
    (pipeline.folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
    shutil.copy(ROOT / "deploy/prometheus/alerts.yml", pipeline.folder)
    pipeline.spawn(
        *("prometheus", "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=metrics"),
        f"--web.listen-address=127.0.0.1:{prometheus_port}",
    )

    workers = {stage: start(stage, port) for stage, port in zip(STAGES, ports, strict=False)}
    assert start("ingest", ports[5]).process.wait(120) == 0
    pipeline.summary("town-plan", when=lambda summary: summary["summary"])
    summary = workers["publisher"].logged(r"API are at (http://[\d.:]+)") + "/streams/town-plan/summary"
    token = (pipeline.folder / "data/token").read_text().strip()
    assert http(summary)[0] == 401 and token not in workers["publisher"].log
    wait_for(lambda: http(summary, headers={"Authorization": f"Bearer {token}"})[0] == 200, "the summary")
    check = [word.replace("9460", str(ports[0])) for word in services["preprocessor"]["healthcheck"]["test"][1:]]
    assert pipeline.spawn("healthcheck", *check, **here).process.wait(60) == 0

    def ask(path, **query):
        status, body = http(f"http://127.0.0.1:{prometheus_port}/api/v1/{path}?{urlencode(query)}")
        return json.loads(body)["data"] if status == 200 else {}

    wait_for(lambda: len(ask("query", query="whisk_healthy == 1").get("result", ())) == 5, "five healthy services")
    for panel in json.loads((ROOT / "deploy/grafana/dashboards/whisk.json").read_text())["panels"]:
        for target in panel["targets"]:
            query = target["expr"].replace("$__rate_interval", "1m")
            wait_for(lambda query=query: ask("query", query=query).get("result"), query, 60)
    rules = ask("rules")["groups"][0]["rules"]
    assert {rule["health"] for rule in rules} == {"ok"}
    assert "firing" not in {rule["state"] for rule in rules}
