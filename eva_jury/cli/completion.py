"""What the shell offers for values that are not fixed choices. Each is looked up only when Tab is pressed."""


def predictors() -> list[str]:
    from eva_predictors.registry import predictor_names

    return predictor_names()


def readers() -> list[str]:
    from eva_predictors.registry import adapter_names

    return adapter_names()


def writers() -> list[str]:
    from eva_predictors.writing import WRITERS

    return [*WRITERS]


def rules() -> list[str]:
    from eva_jury.study.lineup import RULES

    return [*RULES]


def listings() -> list[str]:
    from eva_jury.study.inventory import COLUMNS

    return [*COLUMNS]
