"""One Kafka broker in KRaft mode, with a plain listener and one that wants TLS and a password."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from confluent_kafka import Consumer, KafkaError, Message, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

from .certificates import KEYSTORE_PASSWORD, Certificates
from .jvm import java_command
from .server import HOST, START_TIMEOUT_SECONDS, Server, free_port

USER = "reader"
PASSWORD = "kafka-password"
LOGGING = {"log4j2.level": "WARN"}


def write_properties(path: Path, settings: Mapping[str, object]) -> Path:
    path.write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    return path


class Kafka(Server):
    """`properties` and `secure_properties` are the librdkafka settings for the two listeners."""

    def _start(self) -> None:
        plain, secure, controller = (f"{HOST}:{free_port()}" for _ in range(3))
        certificates = Certificates(self.folder / "certificates")
        self.properties = {"bootstrap.servers": plain}
        self.secure_properties = {
            "bootstrap.servers": secure,
            "security.protocol": "SASL_SSL",
            "ssl.ca.location": str(certificates.ca_file),
            "sasl.mechanism": "PLAIN",
            "sasl.username": USER,
            "sasl.password": PASSWORD,
        }
        listeners = f"PLAINTEXT://{plain},SASL_SSL://{secure}"
        login = "org.apache.kafka.common.security.plain.PlainLoginModule"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "advertised.listeners": listeners,
            "listener.security.protocol.map": (
                "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT"
            ),
            "sasl.enabled.mechanisms": "PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": (
                f'{login} required user_{USER}="{PASSWORD}";'
            ),
            "ssl.keystore.type": "PKCS12",
            "ssl.keystore.location": certificates.keystore,
            "ssl.keystore.password": KEYSTORE_PASSWORD,
            "log.dirs": self.folder / "data",
            "log.cleaner.dedupe.buffer.size": 2 << 20,
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
        }
        file = write_properties(self.folder / "broker.properties", settings)
        self._spawn([*java_command("kafka", "Broker", self.folder, LOGGING), file])
        self._wait_for_port(int(plain.rpartition(":")[2]))
        self._admin = AdminClient(self.properties)
        self._cleanup.callback(delattr, self, "_admin")  # It would complain of the broker's end.
        self.topics()

    def topics(self) -> set[str]:
        return set(self._admin.list_topics(timeout=START_TIMEOUT_SECONDS).topics)

    def create_topic(self, topic: str, partitions: int = 1) -> None:
        self._admin.create_topics([NewTopic(topic, partitions)])[topic].result()

    def produce(self, topic: str, key: bytes | None, value: bytes | None, headers=None) -> None:
        producer = Producer(self.properties)
        producer.produce(topic, value, key, headers=headers)
        if producer.flush(START_TIMEOUT_SECONDS):
            raise self._error(f"{topic} did not take a record")

    def records(self, topic: str) -> Iterator[Message]:
        """What the topic holds now."""
        if topic not in self.topics():
            return
        partitions = self._admin.list_topics(topic).topics[topic].partitions
        settings = {
            "group.id": "test",
            "enable.auto.commit": False,
            "enable.partition.eof": True,
            "auto.offset.reset": "earliest",
            "fetch.wait.max.ms": 10,
        }
        with closing(Consumer(self.properties | settings)) as consumer:
            consumer.assign([TopicPartition(topic, each, -2) for each in partitions])
            unfinished = set(partitions)
            while unfinished:
                record = consumer.poll(START_TIMEOUT_SECONDS)
                if record is None:
                    raise self._error(f"{topic} gave no records")
                if not record.error():
                    yield record
                elif record.error().code() == KafkaError._PARTITION_EOF:
                    unfinished.discard(record.partition())

    def delete_records(self, topic: str, before: int) -> None:
        """Takes the oldest records from the first partition, as retention does."""
        for done in self._admin.delete_records([TopicPartition(topic, 0, before)]).values():
            done.result()
