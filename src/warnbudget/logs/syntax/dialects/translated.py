"""gcc in another language. The words are translated, and the position and the `[-Wflag]` are not."""
# ruff: noqa: RUF001

from warnbudget.logs.syntax.grammar import HEAD_CHARS, LONG_HEAD_CHARS, LocatedLine, UnlocatedLine, bracket
from warnbudget.support.lazy_regex import lazy_regex

_WORDS = {
    "warning": "advarsel|Warnung|προειδοποίηση|aviso|varoitus|attention|avertissement|upozorenje|peringatan"
    "|警告|let op|предупреждение|упозорење|varning|UYARI|попередження|cảnh báo",
    "error": "fejl|Fehler|σφάλμα|virhe|erreur|greška|エラー|fout|ошибка|грешка|fel|hata|помилка|lỗi"
    "|错误|錯誤|sorry, unimplemented",
    "fatal error": "fatal fejl|schwerwiegender Fehler|μοιραίο σφάλμα|error fatal|vakava virhe|erreur fatale"
    "|fatalna greška|致命的エラー|fatale fout|фатальная ошибка|кобна грешка|ödesdigert fel|ölümcül hata"
    "|критична помилка|lỗi nghiêm trọng|致命错误|嚴重錯誤",
    "note": "bemærk|Anmerkung|σημείωση|nota|huom|napomena|catatan|備考|замечание|напомена|anm|bilgi"
    "|зауваження|ghi chú|附注|附註",
}
_SEVERITIES = {word: severity for severity, words in _WORDS.items() for word in words.split("|")}
_WORD = r": ([^\W\d][\w ,-]{1,40}?) ?(?:: +|:$|：)"
_LOCATED = lazy_regex(r":([0-9]{1,9})(?::([0-9]{1,9}))?" + _WORD)
_UNLOCATED = lazy_regex(rf"(?={_WORD})")
COMMAND_LINE = lazy_regex(
    "<(?:command-line|kommandolinje|Kommandozeile|línea-de-órdenes|komentorivi|ligne-de-commande"
    "|baris-perintah|コマンドライン|opdrachtregel|командна-линија|kommandorad|komut-satırı|dòng lệnh"
    "|命令行|命令列)>$"
)
# `In file included from`
INCLUDED = (
    "I fil inkluderet fra|In Datei, eingebunden von|En el fichero incluido desde"
    "|Dans le fichier inclus depuis"
    "|Tiedostossa, joka sisällytettiin kohdasta|次のファイルから読み込み: |I filen inkluderad ifrån"
    "|У файлі, який включено у|在從下述位置 include 的檔案："
    "|   (?:fra|von|desde|depuis|kohdasta|次から読み込み: |ifrån|з|來自)"
)


def located(line: str) -> LocatedLine | None:
    if (found := _LOCATED.search(line, 0, LONG_HEAD_CHARS)) is None:
        return None
    text, severity = line[found.end() :], _SEVERITIES.get(found[3])
    if severity is None and found[2] and bracket(text):  # A language or an encoding that is not listed.
        severity = "error" if "[-Werror" in text else "warning"
    if severity is None:
        return None
    column = int(found[2]) if found[2] else None
    return LocatedLine(line[: found.start()], int(found[1]), column, severity, text, "gcc")


def unlocated(line: str) -> UnlocatedLine | None:
    for found in _UNLOCATED.finditer(line, 0, HEAD_CHARS):
        if severity := _SEVERITIES.get(found[1]):
            return UnlocatedLine(
                f"{line[: found.start()]}: ", severity, line[found.end(1) :].lstrip(" :："), "gcc"
            )
    return None
