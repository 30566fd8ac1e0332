"""Search, certification, shrinking, proof and statistics. Knows no paper."""

from instances.moved import forward

forward(
    __name__,
    {
        "loading": "discovery fingerprints user_files",
        "evaluating": "certify exact_copy fixed_mdp floats",
        "searching": "adversary examine search shrink worst",
        "proving": "algebra",
        "witness": "exhibits inspection standalone watching",
        "judging": "families open_constant rates replay sampled",
        "running": "cluster parts properties runner schedule supervision tasks worker",
    },
    {
        "exact_copy.loading": "evaluating.exact_copy.rewriting",
        "exact_copy.marks": "loading.marks",
        "exact_copy.poles": "graph.poles",
        "judge": "judging.searched",
        "standalone.tracing": "witness.standalone.taping",
        "prove": "proving.shapes",
    },
)
