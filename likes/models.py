from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from accounts.models import Profile


class Verdict(models.Model):
    giver = models.ForeignKey(Profile, models.CASCADE, related_name="+", db_index=False)
    receiver = models.ForeignKey(Profile, models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint("giver", "receiver", name="one_%(class)s_per_pair"),
            models.CheckConstraint(condition=~Q(giver=F("receiver")), name="no_self_%(class)s"),
        ]


class Like(Verdict):
    # Set once, so that taking a like back and giving it again is not news twice.
    returned_at = models.DateTimeField(null=True, blank=True)
    # Returned, and the giver has neither seen that nor been mailed.
    is_news = models.BooleanField(default=False, db_default=False)

    class Meta(Verdict.Meta):
        indexes = [models.Index("giver", condition=Q(is_news=True), name="likes_that_are_news")]


class Pass(Verdict):
    """Keeps the receiver out of the giver's list."""
