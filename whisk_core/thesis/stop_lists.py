"""Words that a kind of discussion uses whatever its subject. Each list adds to the general stop words."""

_TALK = """
able actually ago anybody anyway anyways back basically believe bit came certainly clearly come comes coming could
course definitely everybody exactly fact feel first give given go goes going gone gonna good great guess hope
kind kinds knew know knows last least little look looking looks lot lots made make makes making mean means need needs
next obviously part particular particularly people point pretty probably put right said saw say saying says second see
seem seems seen simply somebody sort take takes taking talk talked talking tell think thinking thought three time told
tried try trying two use used using want wanted wanting wants way ways went
i'd i'll we'd we'll we're we've you'd you'll you've they'd they'll they're they've he's she's it's there's what's
who's here's let's can't cannot didn't doesn't don't isn't won't wouldn't no not n't
"""
_HEARING = """
absolutely adjourn adjourned afternoon agenda answer appreciate ask asked assemblyman assemblymember assemblywoman aye
ayes behalf briefly chair chairman chairwoman clerk colleague colleagues comment comments committee congressman
congresswoman evening excuse floor follow-up gentleman gentlemen gentlewoman hear heard hearing hon honorable
honourable item ladies ma'am madam meeting member members mentioned microphone minister minute minutes morning motion
move moved name okay order pardon proceed question questions quorum recognize recognized representative representing
respectfully roll seconded seconds secretary senator senators sir sorry speak speaker speaking testify testimony today
welcome witness witnesses yield yields
"""
_FORUM = """
afaik article btw com comment comments deleted downvote downvoted downvotes edit edited fyi gt guy guys http https iirc
imho imo karma link links lt mod mods op post posted posts read reddit redditor redditors reply stuff sub subreddit tbh
thread threads tl tldr upvote upvoted upvotes www
"""

STOP_LISTS = {"none": [], "general": [], "hearing": (_TALK + _HEARING).split(), "forum": (_TALK + _FORUM).split()}
