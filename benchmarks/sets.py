"""How each set of fields is read and judged."""

from typing import NamedTuple

from harness import as_reading

from inkdigit.evaluation.labels import load_examples
from inkdigit.evaluation.scoring import Trial
from inkdigit.fields import make_field


class FieldSet(NamedTuple):
    name: str
    kind: str
    labels: str
    limits: dict

    @property
    def field(self):
        return make_field(self.kind, **self.limits)

    @property
    def options(self):
        return ["--field", self.kind, *(f"--{name}={value}" for name, value in self.limits.items())]

    def examples(self, data, part="dev"):
        return load_examples(data / self.name / part, self.field, self.labels)

    def trials(self, examples, records):
        by_source = {
            record["source"]: as_reading(record, self.kind != "digits") for record in records
        }
        return [Trial(example.label, by_source[str(example.path)]) for example in examples]


SETS = {
    each.name: each
    for each in (
        FieldSet("amounts", "amount", "digits", {}),
        FieldSet("cents", "amount", "value", {}),
        FieldSet("cells", "number", "text", {}),
        FieldSet("marks", "digits", "text", {}),
        FieldSet("wagons", "digits", "text", {"length": 8, "check": "luhn"}),
        FieldSet("lcd", "number", "text", {}),
        FieldSet("led", "number", "text", {}),
        FieldSet("water-meters", "digits", "text", {"length": 5}),
    )
}
