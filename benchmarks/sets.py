"""How each set of fields is read and judged."""

from typing import NamedTuple

from harness import as_reading

from inkdigit.evaluation.scoring import Trial
from inkdigit.grammar import make_field
from inkdigit.training import corpus
from inkdigit.training.real_sets import examples_in


class FieldSet(NamedTuple):
    name: str
    kind: str
    labels: str
    limits: dict

    @property
    def field(self):
        return make_field(self.kind, **self.limits)

    @property
    def trained_on(self):
        """Whether the bundled model learnt from other images of the same source."""
        return "yes" if self.name in corpus.SMALL.real | corpus.TEXT.real else "no"

    @property
    def options(self):
        return ["--field", self.kind, *(f"--{name}={value}" for name, value in self.limits.items())]

    def examples(self, data, part="dev"):
        return examples_in(data / self.name / part, self.labels)

    def trials(self, examples, records):
        by_source = {
            record["source"]: as_reading(record, self.kind in ("number", "amount"))
            for record in records
        }
        return [Trial(example.label, by_source[str(example.path)]) for example in examples]


SETS = {
    each.name: each
    for each in (
        FieldSet("amounts", "amount", "digits", {}),
        FieldSet("cents", "amount", "value", {}),
        FieldSet("led", "number", "text", {}),
        FieldSet("cells", "number", "text", {}),
        FieldSet("parish", "digits", "digits", {}),
        FieldSet("ledgers", "number", "value", {}),
        FieldSet("weather", "number", "value", {}),
        FieldSet("marks", "digits", "text", {}),
        FieldSet("wagons", "digits", "text", {"length": 8, "check": "luhn"}),
        FieldSet("lcd", "number", "text", {}),
        FieldSet("lcd-pumps", "number", "text", {}),
        FieldSet("water-meters", "digits", "text", {"length": 5}),
        FieldSet("micr", "micr", "text", {}),
    )
}
