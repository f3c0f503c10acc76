"""What members do with questions, one transaction each."""

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.limits import Limit, Refused
from accounts.models import Profile
from accounts.signals import announce_change
from questions.models import Answer, OptIn, Proposal, Question, Skip, Topic
from questions.rules import settle_importance

PROPOSALS = Limit(
    "proposals", 10, _("You have proposed %(most)d questions in a day. Send more tomorrow.")
)


@transaction.atomic
def answer(
    profile: Profile,
    question: Question,
    *,
    choice: int,
    accepts: int,
    importance: int,
    private: bool = False,
    explanation: str = "",
) -> None:
    fields = {
        "choice": choice,
        "accepts": accepts,
        "importance": settle_importance(importance, accepts, len(question.options.all())),
        "private": private,
        "explanation": explanation,
        "answered_at": timezone.now(),
    }
    try:
        Answer.objects.bulk_create(
            [Answer(profile=profile, question=question, **fields)],
            update_conflicts=True,
            unique_fields=["profile", "question"],
            update_fields=list(fields),
        )
    except IntegrityError as error:  # A trigger checks the answer against the options.
        raise Refused(_("This question has just changed. Please open it again.")) from error
    Skip.objects.filter(profile=profile, question=question).delete()
    announce_change(profile)


def skip(profile: Profile, question: Question) -> None:
    if not Answer.objects.filter(profile=profile, question=question).exists():
        Skip.objects.get_or_create(profile=profile, question=question)


@transaction.atomic
def clear(profile: Profile, question: Question) -> None:
    """Forget the member's answer to this question, or that they skipped it."""
    Answer.objects.filter(profile=profile, question=question).delete()
    Skip.objects.filter(profile=profile, question=question).delete()
    announce_change(profile)


def opt_in(profile: Profile, topic: Topic) -> None:
    OptIn.objects.get_or_create(profile=profile, topic=topic)


@transaction.atomic
def opt_out(profile: Profile, topic: Topic) -> None:
    OptIn.objects.filter(profile=profile, topic=topic).delete()
    Answer.objects.filter(profile=profile, question__topic=topic).delete()
    Skip.objects.filter(profile=profile, question__topic=topic).delete()
    announce_change(profile)


@transaction.atomic
def propose(profile: Profile, *, topic: Topic, text: str, options: list[str]) -> None:
    _, created = Proposal.objects.get_or_create(
        profile=profile, topic=topic, text=text, options=options
    )
    if created:
        PROPOSALS.spend(profile)
