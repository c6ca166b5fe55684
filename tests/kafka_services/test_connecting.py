"""Reaching the broker, signing in, and the topics' settings."""

import signal
import subprocess
import sys
from contextlib import closing

import pytest
from kafka import TopicPartition
from kafka.admin import ScramMechanism, UserScramCredentialUpsertion
from kafka.errors import KafkaTimeoutError

from tests.kafka_services.comments import comments, json_lines
from tests.kafka_services.rig import STAGES, Pipeline, free_ports, http, wait_for
from whisk_schemas.errors import WhiskError
from whisk_services.kafka.clients import connect, new_consumer, new_producer
from whisk_services.kafka.connection import Connection
from whisk_services.kafka.topics import SETTINGS, ensure_topics


def test_every_service_works_over_tls_and_sasl_and_logs_no_secret(broker, tmp_path):
    user, password = broker.secure["sasl_user"], broker.secure["sasl_password"]
    secure = broker.secure | {"kafka": f"127.0.0.1:{broker.secure_port}", "sasl_mechanism": "SCRAM-SHA-512"}
    with Pipeline(broker, tmp_path, "secure", partitions=1, **secure) as pipeline:
        with closing(connect(pipeline.connection)) as admin:
            credential = UserScramCredentialUpsertion(user, ScramMechanism.SCRAM_SHA_512, password)
            admin.alter_user_scram_credentials([credential])
        sent = pipeline.whisk("ingest", "-", stdin=json_lines(comments(100)), WHISK_SASL_MECHANISM="PLAIN")
        services = pipeline.start("all")
        pipeline.summary("default", 100, when=lambda summary: summary["summary"])
        read = pipeline.whisk("subscribe", "--once", "--format", "json")
        assert '"received":100' in read.stdout
        helps = pipeline.whisk("run", "--help").stdout
        assert password not in services.log + sent.stderr + read.stderr + helps

        monitors = [services.monitor(stage) for stage in STAGES]
        services.stop(signal.SIGKILL)
        wait_for(lambda: not any(http(each)[0] for each in monitors), "the services to follow their supervisor")


def test_wrong_credentials_or_trust_are_named_at_once(broker):
    address = f"127.0.0.1:{broker.secure_port}"
    with pytest.raises(WhiskError, match="refused the user 'analyst'") as refusal:
        connect(Connection(address, connect_timeout=60, **broker.secure | {"sasl_password": "mistyped-secret"}))
    assert "mistyped-secret" not in str(refusal.value)
    with pytest.raises(WhiskError, match="--tls-ca"):
        connect(Connection(address, connect_timeout=60, **broker.secure | {"tls_ca": None, "tls": True}))
    with pytest.raises(WhiskError, match="TLS or SASL"):
        connect(Connection(address, connect_timeout=0))


def test_an_unreachable_broker_is_reported_and_waited_for(pipeline):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    worker = pipeline.start("traverser", "--kafka", address)
    worker.logged(f"cannot reach Kafka at {address}.*retrying")
    assert http(worker.monitor() + "/healthz")[0] == 503
    assert worker.stop() == 0
    failed = pipeline.whisk("ingest", "-", "--kafka", address, "--connect-timeout", 1, stdin="Hello.\n", status=2)
    assert f"cannot reach Kafka at {address}" in failed.stderr and "Traceback" not in failed.stderr


@pytest.mark.parametrize("address", ["localhost", "kafka://user:secret@localhost:9092", "localhost:99999", ""])
def test_a_bad_address_is_explained_and_not_echoed(address):
    with pytest.raises(WhiskError, match="HOST:PORT") as refusal:
        Connection(address)
    assert "secret" not in str(refusal.value)


def test_topics_made_beforehand_are_used(pipeline):
    with closing(connect(pipeline.connection)) as admin:
        admin.create_topics({pipeline.connection.named("batches"): {"num_partitions": 3}}, wait_for_metadata=True)
    topics = ensure_topics(pipeline.connection, 1, 1)
    assert topics.keys() == SETTINGS.keys() - {"followed"}
    assert {kind for kind, topic in topics.items() if topic.partitions == 3} == {"batches", "clusterer-state"}


def test_wrong_topic_settings_stop_run_all_with_each_fault_named(pipeline):
    wrong = {
        "clusterer-state": {"num_partitions": 2},
        "batches": {"num_partitions": 1, "configs": {"max.message.bytes": "1000"}},
    }
    with closing(connect(pipeline.connection)) as admin:
        admin.create_topics({pipeline.connection.named(kind): each for kind, each in wrong.items()})
    message = pipeline.whisk("run", "all", status=2).stderr
    for fault in ("cleanup.policy=delete and needs compact", "max.message.bytes=1000", "2 partitions and needs 1"):
        assert fault in message


def test_more_replicas_than_brokers(pipeline):
    with pytest.raises(WhiskError, match=r"(?i)cannot create the topic.*replication"):
        ensure_topics(pipeline.connection, 1, 3)


@pytest.mark.parametrize("words", [["run", "all"], ["ingest", "-"], ["subscribe"]], ids=lambda words: words[0])
def test_without_the_extra_the_commands_say_what_to_install(words):
    program = "import sys; sys.modules.update(kafka=None); from whisk_services.cli.main import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, *words], capture_output=True, text=True)
    assert done.returncode == 2 and "[kafka]" in done.stderr


def test_using_a_missing_topic_does_not_have_the_broker_make_it(pipeline):
    name = pipeline.connection.named("clusterer-state")
    with closing(new_producer(pipeline.connection, max_block_ms=500)) as producer, pytest.raises(KafkaTimeoutError):
        producer.send(name, b"")
    with closing(new_consumer(pipeline.connection)) as consumer:
        consumer.assign([TopicPartition(name, 0)])
        assert not consumer.poll(500)
    with closing(connect(pipeline.connection)) as admin:
        assert name not in admin.list_topics()
