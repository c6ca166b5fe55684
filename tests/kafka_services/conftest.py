import subprocess

import pytest

from tests.kafka_services.rig import Broker, Pipeline

USER, PASSWORD = "analyst", "invented-test-secret"


def secure_listener(broker):
    """A second listener, which wants TLS and SASL."""
    key, certificate, both = (broker.folder / name for name in ("key.pem", "certificate.pem", "both.pem"))
    subject = ["-subj", "/CN=whisk-test", "-addext", "subjectAltName=IP:127.0.0.1"]
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
    subprocess.run(request + subject, check=True, capture_output=True)
    both.write_text(key.read_text() + certificate.read_text())
    broker.secure = {"tls_ca": str(certificate), "sasl_user": USER, "sasl_password": PASSWORD}
    ports = {"PLAINTEXT": broker.port, "CONTROLLER": broker.controller_port, "SASL_SSL": broker.secure_port}
    modules = "listener.name.sasl_ssl.{}.sasl.jaas.config=org.apache.kafka.common.security.{} required{};"
    return f"""
listeners={",".join(f"{name}://127.0.0.1:{port}" for name, port in ports.items())}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
{modules.format("plain", "plain.PlainLoginModule", f' user_{USER}="{PASSWORD}"')}
{modules.format("scram-sha-512", "scram.ScramLoginModule", "")}
ssl.keystore.type=PEM
ssl.keystore.location={both}
"""


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    def properties(broker):
        return secure_listener(broker) + "auto.create.topics.enable=true\n"  # as Kafka comes

    with Broker(tmp_path_factory.mktemp("broker"), properties) as broker:
        yield broker


@pytest.fixture
def pipeline(broker, tmp_path):
    """Topics of the test's own, with no service started."""
    with Pipeline(broker, tmp_path, tmp_path.name, partitions=2) as pipeline:
        yield pipeline
