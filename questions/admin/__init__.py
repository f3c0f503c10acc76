from django.contrib import admin

from questions.admin.bank import QuestionAdmin
from questions.admin.proposals import ProposalAdmin
from questions.admin.topics import TopicAdmin
from questions.models import Proposal, Question, Topic

admin.site.register(Question, QuestionAdmin)
admin.site.register(Topic, TopicAdmin)
admin.site.register(Proposal, ProposalAdmin)
