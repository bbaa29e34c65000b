"""Nodes as the machine-config operator and the kubelet write them, for stories."""

from tests.support.bodies import condition, node, thing
from tests.support.story import merged, stamp


def configured(name, current="a", desired="a", state="Done", cordoned=False, ready=True, **notes):
    """`notes` are more annotations, such as `reason` or `desiredDrain`."""
    notes |= {"currentConfig": current, "desiredConfig": desired, "state": state}
    annotations = {f"machineconfiguration.openshift.io/{key}": value for key, value in notes.items()}
    body = merged(node(name, ready, cordoned is not False), {"metadata": {"annotations": annotations}})
    return body if isinstance(cordoned, bool) else cordoned_since(body, cordoned)


def cordoned_since(body, at):
    taint = {"key": "node.kubernetes.io/unschedulable", "timeAdded": stamp(at)}
    return merged(body, {"spec": {"unschedulable": True, "taints": [taint]}})


def with_info(body, **info):
    return merged(body, {"status": {"nodeInfo": info}})


def with_conditions(body, *conditions):
    return merged(body, {"status": {"conditions": list(conditions)}})


def pool(name="worker", nodes=2, updated=2, reports=None, conditions=(), **spec):
    """It selects every node. `reports` has the words of each failed node."""
    message = ", ".join(f'Node {each} is reporting: "{words}"' for each, words in (reports or {}).items())
    said = [condition(type, bool(reports), message * (type != "Degraded")) for type in ("NodeDegraded", "Degraded")]
    status = {"machineCount": nodes, "updatedMachineCount": updated, "conditions": [*conditions] or said}
    return thing(f"MachineConfigPool/{name}", spec={"nodeSelector": {}, **spec}, status=status)


def config_node(name, *conditions):
    return {
        "apiVersion": "machineconfiguration.openshift.io/v1",
        "kind": "MachineConfigNode",
        "metadata": {"name": name},
        "status": {"conditions": list(conditions)},
    }


def update_node(story, name, start, drain=120):
    """Picked at `start`, drained `drain` s later, then 60 s of updating and 180 s of rebooting."""
    busy = {"desired": "b", "state": "Working", "cordoned": start + 2, "desiredDrain": "drain-b"}
    story.at(start).apply(configured(name, desired="b"))
    story.at(start + 2).apply(configured(name, **busy))
    story.at(start + drain).apply(configured(name, **busy, lastAppliedDrain="drain-b"))
    story.at(start + drain + 60).apply(configured(name, **busy, lastAppliedDrain="drain-b", ready=False))
    story.at(start + drain + 220).apply(configured(name, **busy, lastAppliedDrain="drain-b"))
    return story.at(start + drain + 240).apply(configured(name, "b", "b"))
