import type { Lexicon } from './lexicon.ts';

const WORK = '(?:projects?|repos?|repositor(?:y|ies)|codebases?)';

const IRREGULAR =
  'go:went,gone buy:bought make:made take:took,taken get:got,gotten run:ran write:wrote,written meet:met choose:chose,chosen build:built send:sent find:found give:gave,given see:saw,seen begin:began,begun break:broke,broken keep:kept lose:lost win:won pay:paid sell:sold teach:taught think:thought tell:told feel:felt bring:brought spend:spent eat:ate,eaten drive:drove,driven fly:flew,flown draw:drew,drawn speak:spoke,spoken throw:threw,thrown come:came hold:held catch:caught child:children person:people woman:women man:men';

export const EN: Lexicon & { irregular: Map<string, string> } = {
  stopWords:
    'a about after again all also am an and any are as at be because been before being both but by can could did do does doing don for from had has have having he her here hers him his how if in into is it its just ll me my of on or our ours please re she should so some such than that the their them then there these they this those to too us ve very was we were what when where which while who whom why will with would you your yours',
  irregular: new Map(
    IRREGULAR.split(' ').flatMap((entry) => {
      const [base, forms] = entry.split(':') as [string, string];
      return forms.split(',').map((form): [string, string] => [form, base]);
    }),
  ),
  disowning: [
    /\b(?:instead of|rather than|no longer|no more|not|never|don't|dont|stop(?:ped)?|(?:away |up |down )?from(?= .{1,40} to )|off|dropp(?:ed|ing)|drop|ditch(?:ed|ing)?|remov(?:ed|ing)|deleted|replac(?:ed|es|ing)|renamed|retired|forget(?: about)?|used to|was) ((?:(?! (?:to|with|for|and|but|so|because|now|in favou?r) )[^,;:!?—]){1,45}?)(?=[,;:!?—]|\.(?: |$)| (?:to|with|for|and|but|so|because|now|in) |$)/gi,
    /([\w./@-]{1,60}(?: [\w./@-]{1,30})?) (?:is|are|was|were|has been|have been) (?:gone|out|dead|retired|removed|deleted|dropped|deprecated|banned|replaced)\b/gi,
  ],
  contrasts: [
    {
      production: 'prod|production|live',
      staging: 'staging|pre-?prod',
      development: 'dev|development|local|locally',
      test: 'qa|uat|sandbox',
      ci: 'ci',
    },
    { ios: 'ios|iphone', android: 'android', windows: 'windows', mac: 'macos|mac', linux: 'linux' },
    { front: 'front-?end', back: 'back-?end' },
    { primary: 'primary', replica: 'replicas?' },
  ],
  cues: {
    remember:
      /(?:^|(?<=[,;—] ))(?:(?:and|so|also|oh|ok|okay|btw|please|just|always),? )*(?:remember(?! (?:when|how|what|why|where|who|if|me|the time|to (?!always|never))\b)|keep in mind|bear in mind|for future reference|note for (?:later|the future|next time)|make a note(?! (?:of|in|on)\b))(?: this| that)?(?: for (?:later|next time|the future))?(?:\s*[:,—-]+\s*|\s+)(?=\S)/,
    rememberThat:
      /(?:^|[,;—-] |\band )(?:(?:and|so|ok|okay|good|great|please|thanks),? )*(?:remember|memori[sz]e|make a note of|don't forget) (?:this|that|it)(?: one| fix)?(?:,? (?:please|for (?:later|next time|the future)))?[.!]*$/,
    everywhere: new RegExp(
      [
        `\\b(?:all|every|any|each)(?: one)?(?: of)?(?: my| our| the)?(?: other| future| \\w+)? ${WORK}\\b`,
        `\\b(?:whatever|whichever|regardless of|no matter (?:what|which))(?: the)? (?:${WORK}|(?:we|i|you)(?:'re|'m| are| am)? (?:work|do|writ))`,
        `\\b(?:any|every)(?:thing|where)(?: else)? (?:that )?(?:i|we|you)(?: ever)? (?:work|ask|do\\b|(?:write|make|build|draft) (?:for )?me)`,
        '\\bin anything you (?:ever )?(?:write|make|build|draft)',
        `\\b(?:this|here)(?: ${WORK}| one)?,? (?:or|and)(?: in)? (?:any|every)(?:thing| other|where)`,
        `\\bnot (?:just|only) (?:here|(?:in |for |on )?this (?:${WORK}|one))|\\bacross (?:my )?${WORK}|\\b(?:both|either) (?:of )?(?:my )?${WORK}`,
        '\\ball (?:of )?(?:my|our) (?:work|chats|conversations)\\b|\\b(?:any|all) (?:code|text|work) you (?:write|do)|\\bglobal (?:preference|rule)|(?:applies|goes|holds)(?: for)? (?:everywhere|globally|across the board)',
      ].join('|'),
    ),
    standing:
      /\b(?:always|never|from (?:now|here) on|going forward|in (?:the )?future|by convention|every time|whenever|as a rule|(?:in|for) this (?:repo|project|codebase)|i prefer|we prefer|i(?:'d| would)(?: much)? rather|convention|house style|we (?:only )?use)\b/,
    policy:
      /\b(?:(?:we|i) (?:always|never|only (?:ever )?use|prefer|decided|chose)|(?:we're|we are) going with|our (?:convention|rule|policy) is|from now on|(?:always|never)\b.{0,60}\b(?:in|for) this (?:repo|project|codebase))\b|^(?:please )?(?:always|never) (?!mind)/,
    diagnosis:
      /\b(?:(?:the|root) cause|caused by|(?:fail|happen)(?:s|ed|ing)? because|the (?:problem|issue|reason) (?:is|was))\b/,
    hedge:
      /\b(?:i (?:think|guess|believe|suspect|reckon)|maybe|perhaps|probably|possibly|likely|might|not (?:100% |entirely |quite )?sure|iirc|afaik|if i remember|as far as i (?:know|can tell)|seems?|apparently|pretty sure|my guess)\b/,
    provisional:
      /\b(?:for now|for the (?:time being|moment)|temporar(?:y|ily)|provisional(?:ly)?|tentative(?:ly)?|stop-?gap|until (?:we|further|the))\b/,
    change:
      /\b(?:no longer|any ?more|instead|now|switch(?:ed|ing)?|mov(?:ed|ing)|migrat(?:ed|ing)|chang(?:ed|ing)|replac(?:ed|es|ing)|renamed|bumped|raised|lowered|increased|reduced|extended|dropp(?:ed|ing)|ditch(?:ed|ing)|upgraded|retired|taken over|took over|from (?:now|here) on|(?:scratch|forget|ignore) (?:that|what)|was wrong|turns out|correction|actually|after all|back to|used to|is (?:gone|off|out))\b/,
    overturn:
      /\b(?:no longer|any ?more|(?:is|are|it's|that's|they're|we're) now|(?:switch|mov|migrat|chang|bump|rais|lower|increas|reduc|extend|shorten|renam|upgrad|push)(?:e|ed|ing|es)?(?: \S+){0,6}? (?:to|over|off|back)|(?:goes|went|going|gone|is) (?:up|down) to|cut (?:it )?to|replac(?:ed|es|ing)|ditch(?:ed|ing)|dropped|retired|decommissioned|deprecated|shut down|tak(?:en|ing|es) over|took over|handed (?:over|to)|has left|revers(?:ed|ing)|changed (?:my|our|their) minds?|change of plan|(?:scratch|forget|ignore) (?:that|what)|was wrong|wasn't the|after all|correction|from (?:now|here) on)\b|\b(?:now|instead)(?:[,.!;]|$)/,
    former:
      /\b(?:(?:the|our|my) (?:old|previous|former)|used to|previously|originally|earlier|i (?:said|told you)|last time)\b/,
    addition:
      /\b(?:also|as well|too|separate(?:ly)?|another|second|except(?:ion)?|whereas|unlike|different|own|only for|the other)\b/,
    negation: /\b(?:no|not|never|without|stop|avoid|dont|cant|forbidden|banned)\b|n['’]t\b/,
    voice: /\b(?:i|we|you|my|our|your|us|me|let'?s|please|pls|btw|dont|don't|never|always|ok|yes|sure)\b/,
    errand:
      /\bgo ahead and\b|^(?:(?:now|next|then|great|ok|okay),? )*let's (?:move on|work on|tackle|start|focus)|^looking for\b/,
    question:
      /\?\s*$|^(?:(?:so|and|but|ok|hmm),? )?(?:what|why|how|which|where|who|is|are|does|do (?:you|we|i)|did|can|could|would|should)\b/,
    why: /\b(?:why|reason|rationale|how come)\b/,
    hypothetical:
      /\b(?:what if|suppose|imagine|hypothetically|if we (?:were|ever|had)|i wonder|just curious|thinking (?:about|of)|some ?day)\b/,
    cause:
      /\b(?:(?:root )?cause[ds]?|because|due to|the (?:real |actual )?(?:issue|problem|reason|culprit|bug)(?: here)? (?:is|was)|that's why|which is why|turn(?:s|ed) out|by default|silently|doesn't support|requires?)\b|, so\b/,
    fix: /\b(?:fix(?:ed|es)?|solution|workaround|solve[sd]|resolve[sd]|ha(?:s|ve) to|needs? to|must|instead|switched|now (?:works|passes|builds))\b/,
    complaint:
      /\b(?:errors?|fail(?:s|ed|ing|ure)?|broken?|crash(?:es|ed|ing)?|bug|wrong|hangs?|stuck|missing|exception|blank|(?:not|isn't|doesn't|won't|can't|doesnt|wont) (?:work|load|show|start|build|run|open)\w*)\b/,
    stillBroken:
      /\b(?:still (?:the same|not|no|fail|broken|get|see|happen|doesn|isn|won|can|crash|hang|there|errors?|show|says?|blank|empty)|same (?:error|thing|problem|issue|result)|(?:didn'?t|did not|doesn'?t|does not) (?:work|help|fix)|no (?:change|luck|difference)|not (?:true|fixed)|(?:that's|that was|that is) not (?:it|the (?:cause|problem))|wasn't (?:it|the (?:cause|problem)))|^nope\b/,
    slip: /\b(?:typo|mis(?:spel|typ)\w+|my (?:mistake|fault|bad|slip)|i forgot|missing (?:import|comma|bracket|semicolon|parenthes\w+)|unused|lint\w*|indentation)\b/,
    choice:
      /^(?:(?:ok|okay|yes|yeah|yep|yup|sure|fine|agreed|right|y)\b[,.!]? ?)*(?:(?:option )?[1-4a-c](?:$|[,.)]| please)|(?:let's |lets |we'll )?go with|(?:the )?(?:first|second|third|last) (?:one|option)\b|the (?:first|second|third|former|latter)\b|(?:it's|i like|do|use) (?:option )?[1-4a-c]\b|agreed|(?:do|use) (?:that|it)|go (?:ahead|for it)|sounds good|your (?:rec|suggestion))|^(?:yes|yeah|yep|yup|sure)\b/,
    recommendation:
      /\b(?:i(?:'d| would)? (?:recommend|suggest|go with|pick|lean)|my (?:rec|recommendation|take|pick)|options?\b|i would use|alternatively)/,
    correction:
      /^(?:no|nope|wrong|not like that|stop|ugh|dude)\b|\b(?:i (?:told|already told|said|keep telling)|you keep|how many times|that's (?:wrong|not)|we don't|don't ever|stop \w+ing|way too)\b/,
    acknowledgement:
      /\b(?:noted|understood|from (?:now|here) on|going forward|i(?:'ll| will) (?:remember|keep|stick|always|never|stop|avoid)|i won't|recorded|recording it|locked in|that settles|won't happen again)\b/,
    narration:
      /^(?:(?:now|first|next|then|ok|okay|good|great|perfect)[,!]? )*(?:let me|let's|i'll|i will|i need to|i'm going to)\b|:$/,
    rejection:
      /^(?:no|nope)\b[,.]? \S|\b(?:don't want|do not want|let's not|rather not|not going to|we(?:'re| are) not|won't (?:use|do|be)|ruled? out|reject(?:ed)?|scrap|decided against|don't (?:use|add|do))\b/,
    undo: /^(?:(?:no|wait|sorry|oops|actually|please)[,.!]? )*(?:undo (?:that|it|this|the last (?:memory|one))(?: memory| change)?|(?:don't|do not) (?:remember|save|store) (?:that|this|it)|(?:forget|scratch) (?:that|what i just said)|take that back)(?:[,;] .{0,80}| please)?[.!]*$/,
    resume:
      /\b(?:(?:carry on|continue|pick(?:ing)? (?:it |this |things )?up|resume|keep going|get back to|go on)\b.{0,40}\b(?:yesterday|last (?:time|session|night|week)|left off|where we (?:were|stopped)|earlier session)|where (?:were we|did we (?:leave off|stop|get to))|what were we (?:doing|working on))/,
    nextStep:
      /\b(?:next(?: step| up|,|:| time| i| we)|still (?:to do|needs?|left|open|have to)|remain(?:s|ing)|to-?do|left to do|tomorrow|not (?:yet )?(?:done|started)|after that)/,
    dated: /\b(?:yesterday|tomorrow|recently|ago|(?:last|next|this) (?:night|week|weekend|month|year|\w+day))\b/,
    pleasantry:
      /^(?:(?:thanks?(?: you)?|thx|ok(?:ay)?|great|nice|good|cool|perfect|excellent|lgtm|hi|hello|hey|bye|cheers|a lot|so much|morning|work|job|continue|go on)[\s,.!]*)+$/,
    filler:
      /^(?:(?:ok(?:ay)?|so|oh|ah|well|btw|fyi|by the way|also|and|but|anyway|hmm+|ugh|dude|yeah|yes|yep|sure|right|got it|i see|of course|perfect|great|good catch|found it|you(?:'re| are) (?:absolutely )?(?:right|correct)|heads up|note)(?:\s*[,.!:—–]+\s*|\s+-\s+)|(?:btw|fyi|oh and|also|and|but|so) (?=\w))+/,
    backReference: /^(?:it|it's|its|they|they're|that|that's|this|these|those|he|she|so|which|otherwise)\b/,
  },
};
