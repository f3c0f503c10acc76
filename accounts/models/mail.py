from django.db import models
from django.utils import timezone


class OutgoingMail(models.Model):
    """Mail that is owed. The row goes once a mail server has accepted it."""

    to = models.EmailField()
    subject = models.TextField()
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, db_index=True)
