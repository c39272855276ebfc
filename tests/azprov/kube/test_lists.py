import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from azprov.kube.intake import ListIntake
from azprov.kube.lists import pieces_of
from azprov.model import kinds
from azprov.redact.known import learn


def item(name, **spec):
    fields = [{"fieldsV1": {"f:spec": {}}, "manager": "m"}]
    return {"apiVersion": "g/v1", "kind": "K", "metadata": {"managedFields": fields, "name": name}, "spec": spec}


ITEMS = [
    item("plain"),
    item("embeds-its-kind", resources=[item("a"), item("b")]),
    item("quotes-a-list", text=orjson.dumps([item("a"), item("b")]).decode()),
    item("last"),
]
BODY = orjson.dumps({"apiVersion": "g/v1", "items": ITEMS, "kind": "KList", "metadata": {"resourceVersion": "7"}})


@given(st.integers(1, len(BODY)))
def test_any_chunking_gives_the_same_items(size):
    pieces = list(pieces_of((BODY[at : at + size] for at in range(0, len(BODY), size)), "g/v1", "K"))
    items = [each for piece in pieces for each in piece["items"]]
    assert [each["metadata"]["name"] for each in items] == [each["metadata"]["name"] for each in ITEMS]
    assert (len(items[1]["spec"]["resources"]), items[2]["spec"]) == (2, ITEMS[2]["spec"])
    assert pieces[-1]["metadata"] == {"resourceVersion": "7"}


@pytest.mark.parametrize("spec", [{"password": "Tr0ub4dor-horse"}, {"note": "quotes learned-Tr0ub4dor"}])
def test_a_secret_after_clean_pieces_of_a_list_is_masked(spec):
    def admitted(**spec):
        raws = [{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "spec": each} for each in ({}, spec)]
        return [obj.spec for obj in intake.admit(raws)]

    intake = ListIntake(kinds.CLUSTER)
    assert admitted(note="plain") == [{}, {"note": "plain"}]
    learn("learned-Tr0ub4dor")
    assert "<redacted:" in str(masked := admitted(**spec))
    assert "Tr0ub4dor" not in str(masked)
