from tests.support.processes import built


def passes(processes, **env):
    return "PASSED" in processes.run(built("tests/cluster_suite"), env=env, timeout=170).stdout


def test_kafka_keeps_the_contract_of_a_cluster(kafka, processes):
    assert passes(processes, CLUSTER_BOOTSTRAP=kafka.address, CLUSTER_PREFIX=kafka.name("contract"))


def test_rocketmq_keeps_the_contract_of_a_cluster(rocketmq, processes):
    assert passes(processes, CLUSTER_NAMESRV=rocketmq.address, CLUSTER_PREFIX=rocketmq.name("contract"))
