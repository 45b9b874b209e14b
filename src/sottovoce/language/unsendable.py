"""Words that nobody should send in another's name: slurs, and terms of sexual abuse or pornography.

The list is model-labelled. Clinical words and neutral words for identities stay, because people
need to search for those privately.
"""

import re

_ANYWHERE = """
    nigg[aeiu] niglet fagg[oie]t porn p[ae]+doph[iy]l ephebophil hebephil pederas jailbait lolicon shotacon
    incest(?!o?ry) bestialit beastialit zoophil necrophil gangrap gangbang fuck cocksuck blowjob handjob
    rimjob footjob cumshot creampie bukk?ake hentai shemale ladyboy upskirt downblouse whore(?!house)
    camgirl towelhead raghead wetback jigaboo zipperhead deepthroat xxx xhamster xvideo xnxx redtube
    brazzers
"""
_WHOLE = """
    nigg nig nigs nigga?s? nigg?ah?[sz]? nigg?uh nigr[ae]s? nignog negroe?s? negroids? negress(es)? coons?
    darkie?s? darky darkeys? sambos? pickaninn(y|ies) golliwogs? wogs? kaffirs? kafirs? kikes? kykes? yids?
    heebs? hymies? shylocks? jewess(es)? spics? spicks? beaners? chinks? chinky chinam[ae]n gooks? japs?
    slanteyes? coolies? pakis? abos? abbos? boongs? injuns? redskins? squaws? halfbreeds? mulatto(e?s)?
    dagoe?s? wops? polacks? pollacks? krauts? gypp?os? pikeys? honk(y|ey|ies) muzz(ie|ies|y) mudslimes?
    fags? faggy fagots? dykes? dykey lesbos? lezz(ie|ies|y|a) homos poofs? poofters? trann(y|ie|ies|ys)
    troons? sodomites? retards? retarded tards? libtards? spaz+(es)? spastics mongoloids? mongs? midgets?
    cunt\\w* twats? sluts? slutty sluttier slutt?i(ng|est|ness) skanks? skanky bitch(es|y|ing|ed)?
    whor(ing|ish) whorehouses? rap(e|es|ed|ing|er|ers|ey|ist|ists) molest\\w* p[ae]+dos? lolitas? lolis?
    shotas? nymphets? preteens? underaged? kidd(ie|ies|y) pthc nambla csam noncon sodomi[sz]\\w+ snuff
    milfs? gilfs? dilfs? cum cums cumming jizz\\w* puss(y|ies) tits titt(y|ies) cocks dildoe?s?
    fagg(ed|ing)? wiggers? spiks? heshe cuming cummer pussi pussys twatty futanari femdom goatse doggystyle
    phonesex pron jism jiz fisting felch(er|ing)? threesomes? org(y|ies) camwhores? sextapes? nudes
"""
_PATTERN = re.compile(f".*({'|'.join(_ANYWHERE.split())}).*|{'|'.join(_WHOLE.split())}")
_INNOCENT = re.compile(r"snigger.*|niggard.*|vincest|.*princest.*|molest(o|ia|ar)|whorehound|kanigg.*")


def is_unsendable(word: str) -> bool:
    return bool(_PATTERN.fullmatch(word)) and not _INNOCENT.fullmatch(word)
