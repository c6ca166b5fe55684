"""Where the brokers are and how to sign in. Importing this needs no Kafka client."""

import ssl
from dataclasses import dataclass, field
from typing import Any

from whisk_schemas.errors import WhiskError

SASL_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")


@dataclass(frozen=True)
class Connection:
    kafka: str = "127.0.0.1:9092"  # HOST:PORT, or several with commas between
    prefix: str = "whisk"  # of every topic, consumer group and transactional id
    tls: bool = False
    tls_ca: str | None = None
    tls_cert: str | None = None
    tls_key: str | None = None
    sasl_mechanism: str = "PLAIN"
    sasl_user: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    connect_timeout: float | None = None  # None waits for ever

    def __post_init__(self) -> None:
        for server in self.servers:
            host, _, port = server.rpartition(":")
            # The address is not echoed, since one written as a URL may hold a password.
            if not host or "/" in host or "@" in host or not port.isdecimal() or int(port) > 65535:
                raise WhiskError("write the broker's address as HOST:PORT, such as 127.0.0.1:9092")
        if not (self.prefix.isascii() and self.prefix.translate(str.maketrans("", "", "._-")).isalnum()):
            raise WhiskError(f"the prefix {self.prefix!r} may hold only letters, digits, '.', '_' and '-'")
        if bool(self.sasl_user) != bool(self.sasl_password):
            raise WhiskError("SASL needs both a user (--sasl-user) and a password (WHISK_SASL_PASSWORD)")
        if self.tls_key and not self.tls_cert:
            raise WhiskError("--tls-key needs --tls-cert")

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.kafka.split(",")]

    def named(self, name: str) -> str:
        return f"{self.prefix}.{name}"

    def security(self) -> dict[str, Any]:
        """Keywords that kafka-python and aiokafka both take."""
        context = self._tls_context()
        if not self.sasl_user:
            return {"security_protocol": "SSL" if context else "PLAINTEXT", "ssl_context": context}
        return {
            "security_protocol": "SASL_SSL" if context else "SASL_PLAINTEXT",
            "ssl_context": context,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_user,
            "sasl_plain_password": self.sasl_password,
        }

    def _tls_context(self) -> ssl.SSLContext | None:
        if not (self.tls or self.tls_ca or self.tls_cert):
            return None
        try:
            context = ssl.create_default_context(cafile=self.tls_ca)
            if self.tls_cert:
                context.load_cert_chain(self.tls_cert, self.tls_key)
        except OSError as error:
            files = ", ".join(filter(None, (self.tls_ca, self.tls_cert, self.tls_key)))
            raise WhiskError(f"cannot load the TLS files ({files}): {error}") from None
        return context
