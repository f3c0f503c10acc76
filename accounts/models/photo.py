from django.db import models

from accounts.models.profile import Profile, random_id


class Photo(models.Model):
    profile = models.ForeignKey(Profile, models.CASCADE, related_name="photos")
    key = models.CharField(max_length=32, unique=True, default=random_id)
    position = models.PositiveSmallIntegerField(default=0)
    caption = models.CharField(max_length=140, blank=True)

    class Meta:
        ordering = ["position", "pk"]
