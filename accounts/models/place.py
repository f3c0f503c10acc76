from django.db import models


class Place(models.Model):
    """A GeoNames town. Its centre is the only position that the site knows of anyone."""

    id = models.IntegerField(primary_key=True)  # The GeoNames id.
    name = models.CharField(max_length=200)
    label = models.CharField(max_length=400)  # Tells towns of one name apart.
    country = models.CharField(max_length=2)
    latitude = models.FloatField()
    longitude = models.FloatField()
    population = models.IntegerField()
    time_zone = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.label


class PlaceName(models.Model):
    """One spelling of a town's name, folded for prefix search."""

    pk = models.CompositePrimaryKey("folded", "place_id")
    folded = models.CharField(max_length=400, db_collation="C")
    # Checking half a million references would double the time of a first start.
    place = models.ForeignKey(Place, models.CASCADE, db_index=False, db_constraint=False)
    weight = models.IntegerField()  # Higher is offered first.
