import time
from contextlib import closing

from tests.kafka_services.rig import wait_for
from whisk_services.kafka.clients import new_consumer, poll_group


def test_a_rejoin_that_outlasts_its_poll_is_seen_through(pipeline):
    with closing(new_consumer(pipeline.connection, group_id=pipeline.connection.named("rejoin"))) as consumer:
        consumer.subscribe([pipeline.topics["batches"].name])
        coordinator = consumer._coordinator

        def settled():
            poll_group(consumer, 200)
            return consumer.assignment() and not coordinator.rejoining and not coordinator.need_rejoin()

        wait_for(settled, "the first join")
        coordinator._assignment_snapshot = {}  # as if the topic's metadata had changed since the assignment
        wait_for(lambda: poll_group(consumer, 1) is not None and coordinator.rejoining, "a rejoin to start")
        time.sleep(1)  # it ends while nobody polls
        wait_for(settled, "the rejoin", 20)
