from string import Formatter

import polib

from resources.update_catalogue import CATALOGUE, source_messages
from tractiondiag_core.i18n import Language, _, listed, ngettext, set_language


def placeholders(text):
    return {name for _text, name, _spec, _conversion in Formatter().parse(text) if name}


def test_every_message_has_a_translation_with_its_placeholders():
    translations = {entry.msgid: entry.msgstr or entry.msgstr_plural.get(0) for entry in polib.pofile(str(CATALOGUE))}
    assert set(translations) == set(source_messages()), "run resources/update_catalogue.py"
    assert [message for message, text in translations.items() if not text] == []
    assert [message for message, text in translations.items() if placeholders(text) != placeholders(message)] == []


def test_chinese_is_served():
    set_language(Language.CHINESE)
    assert _("Acetylene") == "乙炔"
    assert ngettext("{count} page", "{count} pages", 2) == "共 {count} 页"
    assert listed(["甲", "乙", "丙"]) == "甲、乙和丙"
