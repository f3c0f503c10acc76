from django.apps import AppConfig


class QuestionsConfig(AppConfig):
    name = "questions"
    staff_group = (
        "Curator",
        [
            *(
                f"{verb}_{model}"
                for model in ("question", "option", "topic")
                for verb in ("view", "add", "change", "delete")
            ),
            "view_proposal",
            "change_proposal",
        ],
    )
