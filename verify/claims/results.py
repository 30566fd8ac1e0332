"""What a run finds. These models are also the stored format, version 1."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, JsonValue

from instances.domains.roles import Role
from verify.claims.templates import Template

Effort = Literal["quick", "standard", "deep"]
Power = Annotated[str, Field(pattern=r"^-?[0-9]{1,30}(/[1-9][0-9]{0,29})?$")]
"""An exponent, as the text of a fraction."""


class Verdict(StrEnum):
    PROVED = "proved"
    SUPPORTED = "supported"
    REFUTED = "refuted"
    INCONCLUSIVE = "inconclusive"
    ERROR = "error"

    @property
    def stands(self) -> bool:
        return self in (Verdict.PROVED, Verdict.SUPPORTED)


class Reason(StrEnum):
    """Why a result is inconclusive. `PROVER_CRASHED` alone goes with `supported`."""

    TOO_FEW_CASES = "too-few-cases"
    NOTHING_TESTED = "nothing-tested"
    FLOATS_ONLY = "floats-only"
    UNSETTLED = "unsettled"
    TOLERANCE = "tolerance"
    MISREAD = "misread"
    UNWITNESSED = "unwitnessed"
    TWIN_SURVIVED = "twin-survived"
    GROWS = "grows"
    LARGE_CONSTANT = "large-constant"
    TOO_FEW_REPEATS = "too-few-repeats"
    TOO_CLOSE = "too-close"
    NO_SLOPE = "no-slope"
    BENDS = "bends"
    SPREAD_EXCEEDED = "spread-exceeded"
    NO_RANGE = "no-range"
    FALSE_STEP = "false-step"
    NOT_CHECKED = "not-checked"
    OUT_OF_DATE = "out-of-date"
    PROVER_CRASHED = "prover-crashed"


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Hypothesis(Record):
    text: str
    """As the claim has it."""
    checked: list[Any] = []
    """The values of its sides at the witness, with the relations between them."""


class Counterexample(Record):
    """Sizes are integers; every other number is the text of a fraction, or of a ball."""

    file: str | None = None
    inputs: dict[str, Any]
    lhs: str
    relation: Literal["<=", "<", "=="]
    rhs: str
    entry: list[int] = []
    """Where the sides differ, if they are arrays."""
    values: dict[str, Any] = {}
    found_by: Literal["search", "example", "earlier run"] = "search"
    domain: dict[str, str] = {}
    roles: dict[str, Role] = {}
    """Of the inputs that are parts of an MDP. Any other's is guessed from its name and domain."""
    hypotheses: list[Hypothesis] = []
    regime: str | None = None
    """Where the witness was sought, if not in the whole domain."""
    fixed: list[str] = []
    """The inputs that a user's MDP fixed. Its sizes may exceed their declared ranges."""
    program: str | None = None
    """Python that defines `sides(inputs)` without rlverify."""
    no_program: str | None = None
    """Why there is no program, as a clause."""
    worst: Counterexample | None = None
    """The witness that violates the claim by the most, if that is another."""


class StoredCounterexample(Counterexample):
    """A counterexample in a file of its own."""

    format: Literal[1]
    id: str
    summary: str = ""
    sources: list[str] = []
    """For a user's claim, its file: relative to this one, and then absolute."""
    shortfall: OpenConstant | None = None
    """For an inequality, whether it is off by a constant or by a power."""


class Candidate(Record):
    """A case that fails in floats, and that could not be judged exactly. It refutes nothing."""

    inputs: dict[str, Any]
    lhs: str
    relation: Literal["<=", "<", "=="]
    rhs: str


class Failure(Record):
    """An exception that a claim raised, and the inputs at which it did."""

    traceback: str
    inputs: dict[str, Any]


class Series(Record):
    """The worst mean error at each point, with bootstrap intervals."""

    label: str
    summary: str = ""
    points: list[float]
    errors: list[float]
    lows: list[float]
    highs: list[float]
    slope: float | None
    low: float | None
    high: float | None


class Rate(Series):
    """A measured rate, beside the slope and the levels that were claimed."""

    predicted: float
    band: tuple[float | None, float]
    variable: str
    measured: str = "worst mean error"
    levels: list[float]
    instances: int
    repeats: int
    references: dict[str, list[float]] = {}
    diagnostics: list[Series] = []
    worst_instances: list[str] = []
    """At each point, the instance with the greatest mean error, as text."""


class Tail(Record):
    """How often a sampled claim failed on the adversary's instance, with Clopper-Pearson ends."""

    inputs: dict[str, Any]
    draws: int
    failures: int
    low: float
    high: float
    allowed: float
    ratio: float | None = None
    """lhs / rhs at the claimed quantile; an estimate."""


class Mean(Record):
    """The means of a sampled claim's sides on the adversary's instance, at their worst entry."""

    inputs: dict[str, Any]
    draws: int
    entry: list[int] = []
    lhs: float
    rhs: float
    low: float
    high: float
    """The ends of an interval for the mean of lhs - rhs."""
    floor: float | None = None
    ceiling: float | None = None
    """The range of lhs - rhs by `within`. An end of the interval that lacks one is a guess."""


class Growth(Record):
    """The constant that a bound needs as one parameter grows."""

    label: str = ""
    """The family; empty where the search chose each instance."""
    summary: str = ""
    variable: str
    points: list[float]
    needed: list[float]
    sides: list[tuple[float, float]] = []
    """For an author's family, lhs and rhs at each point, if floats can hold them all."""
    exponent: float | None = None
    formula: str | None = None
    """LaTeX."""
    limit: str | None = None
    """In sympy's syntax: that of the formula, or of the claim's run on an infinitesimal."""
    certified: bool = False
    """The limit comes from that run, and so rests on no one's word."""


class Need(Record):
    """What a right side lacks in one quantity: a factor quantity^power log(quantity)^logs."""

    model_config = ConfigDict(serialize_by_alias=True)

    quantity: str = Field(serialization_alias="in", validation_alias=AliasChoices("in", "quantity"))
    power: Power
    """Negative if the bound has slack, on the families that were tried."""
    logs: int | float = 0
    certified: bool = False
    """A family is proved to need this much."""
    claimed: Power | None = None
    claimed_logs: int | float = 0
    """What the right side has as it is written, if that could be read."""


class Divergence(Record):
    """A family along which lhs / rhs grows as coefficient (1/t)^power log(1/t)^logs."""

    template: Template | None = None
    along: str | None = None
    """The label of the author's family, in place of a template."""
    position: int = 0
    """Its place among the claim's families, since two may have one label."""
    power: Power | None = None
    """None if no law fits."""
    logs: int | float = 0
    coefficient: float | None = None
    method: Literal["infinitesimal", "recurrence"] | None = None
    """How the divergence is proved; None if it is only observed."""
    instance: tuple[int, float] | None = None
    """One value of 1/t, and the constant that exact arithmetic needs there."""
    file: str | None = None


class StoredFamily(Record):
    """A diverging family in a file of its own."""

    format: Literal[1]
    id: str
    summary: str = ""
    sources: list[str] = []
    family: Divergence


class Repair(Record):
    """The least factors found that mend a right side, and how the mended bound fared."""

    factors: list[Need]
    verdict: Verdict
    sizes_followed: bool = False
    least: float | None = None
    scope: str | None = None
    proof: ProofRecord | None = None


class OpenConstant(Record):
    """What is known of the constant that a bound needs."""

    least: float | None = None
    """The greatest certified lhs / rhs."""
    closed_form: str | None = None
    """A guess at the best constant, in sympy's syntax."""
    growths: list[Growth] = []
    needs: list[Need] = []
    opened: dict[str, list[str]] = {}
    """What each input was taken towards, beyond its declared range."""
    family: Divergence | None = None
    repair: Repair | None = None


class DataTable(Record):
    title: str
    columns: list[str]
    rows: list[list[str]]


class Link(Record):
    """One line of a chain a <= b <= c. The first has no relation."""

    relation: str
    formula: str
    reason: str = ""


class Passage(Record):
    """A part of a written proof: some words, and perhaps a chain. `$` encloses the words' LaTeX."""

    depth: int = 0
    words: str
    links: list[Link] = []


class ProofRecord(Record):
    """How a claim was proved. What the proof covers is the result's `scope`."""

    method: str
    all_sizes: bool
    """True also for a claim that has no sizes."""
    whole_domain: bool = False
    """It covers every declared size, so that no search could add to it."""
    file: str | None = None
    """Where the report keeps the certificate."""
    steps: list[str] = []
    """The proof for a reader, line by line."""
    passages: list[Passage] = []
    """The same proof, to be typeset."""
    assumes: list[str] = []
    """The facts that the proof takes on trust, such as a library function's contract."""
    certificate: dict[str, JsonValue] | None = None
    """What the method's checker needs to check the proof again."""


class StoredProof(Record):
    """A proof in a file of its own."""

    format: Literal[1]
    id: str
    summary: str = ""
    sources: list[str] = []
    scope: str
    proof: ProofRecord


class Obstacle(Record):
    """Why one prover gave no proof."""

    method: str
    why: str
    """Worded to follow "because"."""
    crashed: bool = False


class Grounds(Record):
    """What a result's evidence is worded from, beside its counts, its reason and its proof."""

    finding: str = ""
    """What the judge of this kind of claim measured, proved or met with, in whole sentences."""
    searched: bool = False
    """A search of `cases` cases found no violation."""
    exhausted: int = 0
    """At how many shapes it tried every deterministic instance."""
    enumerated: str | None = None
    """The cases of a finite domain, if all of them held."""
    enclosed: bool = False
    """Some of those held only as far as 100 bits can tell."""
    coarse: bool = False
    """Some cases held only as far as the enclosure of a convex program can tell."""
    quiet_in_floats: int | None = None
    """For a claim that could not be judged exactly, the cases in which floats showed nothing."""
    obstacles: list[Obstacle] = []
    surviving_twin: str | None = None
    missed_regime: str | None = None
    """Where a witness was asked for, if the one found lies elsewhere."""
    parts: int = 1
    """For an inconclusive deep search, how many parts were judged."""
    fixed_by: str | None = None
    fixed: list[str] = []
    """The inputs that the user's MDP `fixed_by` fixed."""
    oversized: list[tuple[str, int, str]] = []
    """The fixed sizes that exceed their ranges: each name, value and declared range."""


Change = Literal["hypothesis", "factor", "term", "logarithm", "constant", "exponent", "bound"]


class Mutant(Record):
    """A near miss of a claim that was made by machine, and its fate."""

    change: str
    kind: Change
    verdict: Verdict
    reason: Reason | None = None
    scope: str | None = None
    evidence: str = ""
    weaker_elsewhere: bool = False
    """It says less than its claim at some cases, so that it would be no sharper statement."""
    inputs: dict[str, Any] | None = None
    """Where it fails, or is undefined."""
    lhs: str | None = None
    rhs: str | None = None
    sizes: dict[str, int] = {}
    """If it stands for the declared sizes alone: the ends of those that may hide its fault."""

    @property
    def falls(self) -> bool:
        """It is refuted, grows as far as it was followed, or is undefined without a hypothesis."""
        is_undefined = self.verdict is Verdict.ERROR and self.kind == "hypothesis"
        return self.verdict is Verdict.REFUTED or self.reason is Reason.GROWS or is_undefined

    @property
    def is_proved(self) -> bool:
        """It is proved for all sizes."""
        return self.verdict is Verdict.PROVED and not self.sizes


Kind = Literal[
    "identity", "inequality", "closed form", "rate", "high probability", "open constant", "minimax",
    "induction", "expectation", "unknown",
]  # fmt: skip


class Result(Record):
    """The verdict on one claim, with its evidence and the results of its twins."""

    id: str
    kind: Kind = "unknown"
    verdict: Verdict
    expected: Literal["stands", "refuted"] = "stands"
    as_expected: bool = False
    evidence: str
    """Why this is the verdict, for people. It is worded from the other fields and never parsed."""
    reason: Reason | None = None
    grounds: Grounds | None = None
    proof: ProofRecord | None = None
    scope: str | None = None
    """What a proof covers, in a few words; set exactly when the verdict is `proved`."""
    summary: str = ""
    statement: str | None = None
    reading: str | None = None
    formulas: list[tuple[str, str]] = []
    uses: list[str] = []
    ours: bool = False
    note: str | None = None
    consequence: str | None = None
    severity: Literal["statement", "slip"] | None = None
    cost: str | None = None
    same_as: str | None = None
    in_proof: bool = False
    answer: str | None = None
    by_construction: bool = False
    definitions: str | None = None
    encoding: str | None = None
    """The claim's Python source."""
    source: str | None = None
    """The file of a user's claim."""
    domain: dict[str, str] = {}
    cases: int = 0
    skipped: int = 0
    dismissed: int = 0
    seconds: float = 0
    tightness: float | None = None
    rate: Rate | None = None
    tail: Tail | None = None
    mean: Mean | None = None
    constant: OpenConstant | None = None
    tables: list[DataTable] = []
    counterexample: Counterexample | None = None
    candidate: Candidate | None = None
    failure: Failure | None = None
    twins: list[Result] = []
    false_step: Result | None = None
    """The refutation of something that the claim states with `have`."""
    sharpened: bool = False
    """Its mutants were sought."""
    mutants: list[Mutant] = []
    mutants_failed: str | None = None
    """Why they could not be judged."""
    weak_evidence: bool = False
    """It has mutants, and none of them falls."""

    @property
    def sampled(self) -> Tail | Mean | None:
        """What the draws of a sampled claim showed."""
        return self.tail or self.mean

    @property
    def is_stub(self) -> bool:
        """Whether it stands in for a statement of a draft that has no claim yet."""
        return self.reason is Reason.NOT_CHECKED

    @property
    def is_out_of_date(self) -> bool:
        return self.reason is Reason.OUT_OF_DATE


class Revision(Record):
    """How a statement of a draft has changed since a claim was written for it."""

    of: str
    """The statement itself, or an assumption or definition that it cites, as printed."""
    before: str
    after: str


class Numbered(Record):
    """A statement of a draft, as its LaTeX has it."""

    id: str
    name: str
    number: str | None = None
    label: str | None = None
    title: str | None = None
    kind: Literal["result", "assumption", "definition", "remark"]
    latex: str
    expanded: str
    """With the author's macros expanded, and numbers in place of references."""
    file: str
    line: int
    uses: list[str] = []
    removed: bool = False
    """It has a claim, and is no longer in the paper."""
    revisions: list[Revision] = []
    remedy: str | None = None
    """What to do about a claim that is out of date."""

    @property
    def heading(self) -> str:
        """As it is printed: "Lemma 3.2". One without a number goes by its title or its place."""
        if self.number:
            return f"{self.name} {self.number}"
        return f"{self.name} ({self.title or f'{self.file}:{self.line}'})"

    @property
    def is_revised(self) -> bool:
        return self.removed or bool(self.revisions)


class Draft(Record):
    """The LaTeX that a folder of claims follows."""

    tex: str
    was_read: bool
    """False if the file was absent, so that the statements are as `init` last read them."""
    statements: list[Numbered]
    notes: list[str] = []


class Run(Record):
    """All the results of one run, as `results.json` holds them."""

    format: Literal[1]
    seed: int
    effort: Effort
    sharpen_effort: Effort | None = None
    """What was spent on each mutant, if they were sought."""
    claims: list[Result]
    papers: dict[str, str] = {}
    """Titles, by the first part of their claims' ids."""
    citations: dict[str, str] = {}
    """For each paper that gives one, its authors, title and venue."""
    deferred: list[str] = []
    """The ids that quick effort left for standard effort."""
    main_theorems: dict[str, list[str]] = {}
    """For each paper, the ids under which its main theorems stand."""
    unchecked: dict[str, dict[str, str]] = {}
    """For each paper, what cannot be checked, with the reason."""
    galleries: list[str] = []
    """Those of the papers that gather statements from many sources."""
    pending: list[str] = []
    """The ids that an interrupted run did not finish."""
    on: str | None = None
    """The source of the MDP, if one was fixed."""
    drafts: dict[str, Draft] = {}
    """For each paper that follows a LaTeX file, its statements."""

    def headings(self) -> dict[str, str]:
        """Return how each statement of a draft is printed, by its id."""
        statements = (x for draft in self.drafts.values() for x in draft.statements)
        return {x.id: f"Former {x.heading}" if x.removed else x.heading for x in statements}

    def everything(self) -> Iterator[Result]:
        """Yield each claim's result, and after it those of its twins and of any false step."""
        for result in self.claims:
            yield result
            yield from result.twins
            yield from filter(None, [result.false_step])
