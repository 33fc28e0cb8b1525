"""Lists the English words that ranking treats in a special way."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


STOP_WORDS = _words("""
a about above after again against all also am an and any anyone anything are aren arent as at be because been before
being below between both but by can cannot cant could couldn couldnt d did didn didnt do does doesn doesnt doing don
done dont down during each either else even ever few for from further had hadn has hasn have haven having he hello
her here heres hers herself hey hi him himself his how however i if im in into is isn isnt it its itself ive just
let lets ll m may me might more most much must my myself no nor not now of off oh ok okay on once only onto or other
our ours ourselves out over own please pls re s same shall she should shouldn so some someone something still such t
than thank thanks that thats the their theirs them themselves then there theres these they this those though through
to too under until up upon us ve very via was wasn we were weren what whats when where whether which while who whom
whose why will with within without wont would wouldn yeah yep yes yet you your youre yours yourself
""")
# Those that are common words of other languages too, and so do not show that a text is English.
ALSO_FOREIGN = _words("""
a all also am an as be by d do he her i in is m me my no of ok okay on s so t to ve via was we will
""")

IRREGULAR = {
    form: group.split()[0]
    for group in """
become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, choose
chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
feed fed, feel felt, fight fought, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got
gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep
kept, know knew known, lead led, lose lost, make made, mean meant, meet met, pay paid, ride rode ridden, run ran,
say said, see saw seen, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep slept, speak
spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, swim swam, take took taken, teach taught,
tell told, think thought, throw threw thrown, understand understood, wake woke, wear wore worn, win won, write wrote
written, child children, person people, man men, woman women, foot feet, mouse mice, index indices
""".split(",")  # noqa: SIM905
    for form in group.split()[1:]
}

# Porter stems of words that say little. A large store learns that from their frequency; a small one cannot.
EVERYDAY = _words("""
abl actual add ago allow almost alreadi alwai anoth ask awai back bad best better big bit call case chang check come
consid continu dai differ easi end enough everi exampl explain far feel find fine first fix get give go good great
guess half happen hard help high hold idea instead keep kind know larg last later least leav less like littl long
look lot low make mani mayb mean mind need never new next nice noth often old on part person place point possibl
pretti probabl problem put quit rather read readi real realli recommend rest right sai second see seem sens set
sever short show side simpl sinc small soon sorri sort start stop stuff suggest sure take talk tell thing think
three time todai top try turn two type us usual wai wait want well whole work write wrong year
""")
SHOP_TALK = _words("""
class code command data error file folder function issu line list method name number option output program project
repo result run string text valu variabl src lib py js ts tsx jsx rs rb md
""")
# These open many a memory, or are written like names, without naming its subject.
DEV_TALK = _words("""
api app avoid branch bug build cach ci cli comment commit config creat databas db delet deploi doc document featur git
host id import instal job kei lint log merg messag modul move open packag plan pr prefer pull push releas remov request
review script server servic state step store tag task test ticket ui updat url user version
""")
# These say when the subject of a question happened, and are seldom in its answer.
WHEN = _words("ago dai week month year yesterdai todai past recent late current earliest latest previou")
