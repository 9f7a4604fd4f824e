# The marks are described in ../marks.ts.
set -g __pk_id ''
set -g __pk_ended ''
set -g __pk_pwd ''
set -g __pk_status 0

function __pk_text
    builtin printf '\e]%s;%s;%s\a' $__pk_open $argv[1] $__pk_nonce
end

function __pk_mark
    if test -n "$__pk_tty"
        __pk_text $argv[1] >/dev/tty
    else
        __pk_text $argv[1] >&2
    end
end

function __pk_return
    return $argv[1]
end

# Begin: ID, the status to restore, whether to report state, and how the text comes.
function __pk_b
    set -g __pk_id $argv[1]
    set -g __pk_changes $argv[3]
    set -g __pk_ended ''
    switch "$argv[4]"
        case ''
            read -gz __pk_c <$__pk_dir/command
        case '=*'
            string sub -s 2 -- $argv[4] | string unescape --style=url | read -gz __pk_c
        case '*'
            __pk_receive $argv[4] | string unescape --style=url | read -gz __pk_c
    end
    # Only inside the eval does fish still know what ended the last job.
    set -g __pk_signal 0
    set -g __pk_c "$__pk_c"\n';set -g __pk_signal $fish_kill_signal'
    __pk_mark "B;$argv[1]"
    return $argv[2]
end

# fish sets the terminal's modes around each program, so one program does all of this.
function __pk_receive
    command /bin/sh -c 'PATH=$PATH:/usr/bin:/bin; s=$(stty -g); stty -echo -icanon min 1 time 0; printf %s "$2" >&0
        head -n "$1" | tr -d "\n"; stty "$s"' sh $argv[1] (__pk_text R)
end

function __pk_e
    set -l __pk_s $status
    if test -n "$__pk_id"
        __pk_drain
        test $__pk_changes = 1; and __pk_report
        if test $__pk_s -eq (math 128 + "0$__pk_signal") -a $__pk_s -gt 128
            __pk_mark "E;"(math 128 + $__pk_s)";$PWD"
        else
            __pk_mark "E;$__pk_s;$PWD"
        end
        set -g __pk_id ''
        set -g __pk_c ''
        set -g __pk_ended 1
    end
    return $__pk_s
end

# Input that the command never read would run at the next prompt.
function __pk_drain
    if test -z "$__pk_dir"; or not test -s $__pk_dir/untyped
        command /bin/sh -c $__pk_drain_script sh (__pk_text F)
    end
end

# Commands that set the variables that a user or a start-up file has made.
function __pk_variables
    for __pk_name in (set -gn | string match -rv '^(_|fish_|FISH_|(status|status_generation|pipestatus|history|version|hostname|umask|argv|PWD|SHLVL|CMD_DURATION|COLUMNS|LINES|EUID|IFS|last_pid)$)')
        set -qx $__pk_name; or builtin echo set -g $__pk_name (string escape -- $$__pk_name)
    end
end

# The functions that a new fish would not find by itself.
function __pk_functions
    builtin echo set -g fish_function_path (string escape -- $fish_function_path)
    for __pk_name in $__pk_names
        builtin functions -- $__pk_name
    end
end

function __pk_find_functions
    set -g __pk_names
    set -l __pk_files $fish_function_path/*.fish
    set -l __pk_loadable (string replace -r '.*/(.*)\.fish$' '$1' -- $__pk_files)
    for __pk_name in (builtin functions -n | string match -v 'fish_*')
        contains -- $__pk_name $__pk_loadable; or set -a __pk_names $__pk_name
    end
end

function __pk_report
    __pk_mark 'S;'
    begin
        for __pk_name in (set -xn)
            __pk_text "+;$__pk_name="(string escape --style=url -- "$$__pk_name")\x1f
        end
        __pk_text +\;\x1e
        for __pk_line in (__pk_variables | string replace -r '^.{65535}.+' too-large)
            __pk_text "+;$__pk_line"\x1f
        end
        __pk_text +\;\x1e(builtin functions -an | string join ' ')
    end | read -lz __pk_all
    if test -n "$__pk_tty"
        builtin printf %s $__pk_all >/dev/tty
    else
        builtin printf %s $__pk_all >&2
    end
    __pk_mark .
    __pk_find_functions
    if test -n "$__pk_dir" -a -d "$__pk_dir"
        __pk_functions >$__pk_dir/functions
    end
end

# fish has no subshell, so a second fish starts from this one's variables and functions.
function __pk_isolate
    set -l __pk_fish (status fish-path)
    command $__pk_fish --no-config (begin; __pk_variables; __pk_functions; builtin printf '%s\n' $argv[1]; end | psub)
end

function __pk_typed --on-event fish_preexec
    string match -q '*__pk_b*' -- $argv[1]; or __pk_mark "T;$argv[1]"
end

function __pk_keep_status --on-event fish_postexec
    set -g __pk_status $status
end

# For a restart: what the command changed before it ended the shell.
function __pk_on_exit --on-event fish_exit
    if test -n "$__pk_id"
        __pk_report
        __pk_mark "X;$PWD"
    end
end

function __pk_done
    test -n "$__pk_id"; and __pk_drain
    set -g __pk_id ''
    set -g __pk_c ''
    __pk_report
    __pk_mark "D;$__pk_status;$PWD"
    set -g __pk_ended 1
end

function __pk_prompt --on-event fish_prompt
    if test -z "$__pk_ended"
        __pk_done
    else if test "$PWD" != "$__pk_pwd"
        # Tools such as direnv export from their own prompt hook.
        __pk_report
    end
    set -g __pk_ended ''
    set -g __pk_pwd $PWD
    __pk_arm
end

# Wraps the prompt, again whenever something has replaced it.
function __pk_arm
    string match -q '*__pk_wrapped*' -- (builtin functions fish_prompt); and return
    set -g __pk_wraps (math "0$__pk_wraps" + 1)
    builtin functions -c fish_prompt __pk_wrapped_$__pk_wraps
    eval "function fish_prompt; __pk_paint __pk_wrapped_$__pk_wraps; end"
end

function __pk_paint
    set -l __pk_lines ($argv[1])
    __pk_text A
    builtin printf %s "$__pk_lines[1]"
    set -q __pk_lines[2]; and builtin printf '\n%s' $__pk_lines[2..-1]
    __pk_text P
end

function __pk_install
    set -g fish_history ''
    set -g fish_greeting ''
    for __pk_mode in default insert
        bind -M $__pk_mode \x1e 'commandline -r ""'
    end
    builtin functions -q fish_prompt; or function fish_prompt
        builtin printf '> '
    end
    __pk_mark "H;$fish_pid;m;$hostname"
end
