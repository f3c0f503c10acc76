import io

from django.contrib.auth.models import Group
from django.core.management import call_command

from operations.management.commands.setup import Command as Setup
from tests import cast

HEADER = "key,topic,text,option_1,option_2,option_3"


def curator():
    Setup().load_groups()
    user = cast.account(is_staff=True)
    user.groups.add(Group.objects.get(name="Curator"))
    return user


def run(*command):
    call_command(*command, stdout=(out := io.StringIO()))
    return out.getvalue()
