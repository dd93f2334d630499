def study_markdown(summary):
    return (
        "\n".join(
            f"{c['variant']} {c['dataset']} {c['metric']} {c['mean']:.2f} {c['values']}"
            for c in summary["cells"]
        )
        + "\n"
    )
