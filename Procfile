release: python manage.py setup
web: python manage.py web
matching: python manage.py worker matching
default: python manage.py worker default
beat: python manage.py beat
