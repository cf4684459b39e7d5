package dev.olivine.server.command;

import dev.olivine.protocol.Request;
import dev.olivine.server.measure.Tally;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A command's one declaration. It drives the arity check, locking, ACL, COMMAND and the manual.
 *
 * <p>Start with {@link #write}, {@link #read} or {@link #control}, from a usage line in the {@link
 * Syntax} notation, and finish with {@link Builder#runs}. A subcommand's name is "parent|child".
 */
public final class Command {
    /** Which shards a command locks. */
    public enum Scope {
        /** Those of its keys, if it has any. */
        KEYS,

        EVERY_SHARD,

        /** Those of the client's watch and transaction. Inside MULTI it runs at once. */
        ENDS_TRANSACTION,

        /** Those of the client's watch. */
        WATCHED
    }

    private final Builder declared;
    Consumer<Call> body;
    final KeySpec[] keySpecs;
    final KeySpec[] valueKeys;
    final Predicate<Request> readsValuesIf;
    final BiConsumer<Call, Fetcher> otherValues;
    final boolean readsValues;
    final @Nullable Consumer<Request> preparation;
    final Reach reach;
    final List<Command> counterparts;
    final String event;
    final Scope scope;
    final @Nullable Predicate<Request> locksEveryShardIf;
    final boolean writes;
    final boolean mayWrite;
    final boolean reads;
    final boolean grows;
    final boolean blocks;
    final boolean isSubcommand;
    final boolean runsWhenSubscribed;
    final boolean isFast;

    /** Monitors are shown it as it begins, ahead of the commands that it runs. */
    final boolean runsScript;

    final Secrets secrets;
    final Tally tally = new Tally();
    private final List<KeySpec> declaredKeySpecs;
    private final String name;
    private final int arity;
    private final Set<Flag> flags;

    private Command(Builder declared, Consumer<Call> body) {
        this.declared = declared;
        this.body = body;
        this.keySpecs =
                declared.keySpecs.stream()
                        .filter(spec -> spec.use() != KeyUse.NOT_A_KEY)
                        .toArray(KeySpec[]::new);
        this.declaredKeySpecs = List.copyOf(declared.keySpecs);
        this.valueKeys = declared.valueKeys.toArray(KeySpec[]::new);
        this.readsValuesIf = declared.readsValuesIf;
        this.otherValues = declared.otherValues == null ? (_, _) -> {} : declared.otherValues;
        this.readsValues = valueKeys.length > 0 || declared.otherValues != null;
        this.preparation = declared.preparation;
        this.reach = declared.reach;
        this.counterparts = declared.counterparts;
        this.event = declared.event == null ? declared.name : declared.event;
        this.scope = declared.scope;
        this.locksEveryShardIf = declared.locksEveryShardIf;
        this.name = declared.name;
        this.arity = declared.arity;
        this.runsWhenSubscribed = declared.runsWhenSubscribed;
        this.isSubcommand = name.contains("|");
        this.flags = Collections.unmodifiableSet(declared.flags);
        this.writes = flags.contains(Flag.WRITE);
        this.mayWrite = declared.mayWrite;
        this.reads = flags.contains(Flag.READONLY);
        this.isFast = flags.contains(Flag.FAST);
        this.runsScript = flags.contains(Flag.SKIP_MONITOR);
        // What may be sent before AUTH may be a way to log in, so it is hidden unless it says more.
        Secrets usual = flags.contains(Flag.NO_AUTH) ? Secrets.from(1) : Secrets.NONE;
        this.secrets = declared.secrets == null ? usual : declared.secrets;
        this.blocks = flags.contains(Flag.BLOCKING);
        this.grows = flags.contains(Flag.DENYOOM);
    }

    /** Declares a command that may change keys. */
    public static Builder write(String usage) {
        return new Builder(usage).flags(Flag.WRITE).in(Category.WRITE);
    }

    /** Declares a command that only reads keys. */
    public static Builder read(String usage) {
        return new Builder(usage).flags(Flag.READONLY).in(Category.READ);
    }

    /** Declares a command about the connection or the server. */
    public static Builder control(String usage) {
        return new Builder(usage);
    }

    public String name() {
        return name;
    }

    /** Gives it another body, made from the one that it has. Only before the server starts. */
    public void redefine(UnaryOperator<Consumer<Call>> change) {
        body = change.apply(body);
    }

    /** The arguments, in the {@link Syntax} notation. */
    public String arguments() {
        return declared.arguments;
    }

    /** The number of words with the name, or if negative, minus the least number. */
    public int arity() {
        return arity;
    }

    public boolean accepts(int words) {
        return arity < 0 ? words >= -arity : words == arity;
    }

    public Set<Flag> flags() {
        return flags;
    }

    public Set<Category> categories() {
        Set<Category> categories = EnumSet.copyOf(declared.categories);
        categories.add(flags.contains(Flag.FAST) ? Category.FAST : Category.SLOW);
        return categories;
    }

    public List<Tip> tips() {
        return declared.tips;
    }

    public List<KeySpec> keySpecs() {
        return declaredKeySpecs;
    }

    /** Whether it may write, or would be passed on to a replica. Its shards must be locked. */
    public boolean isPassedOn(Request request) {
        return writes || declared.isPassedOn.test(request);
    }

    public Scope scope() {
        return scope;
    }

    /** Whether it runs a script, which may turn out to write. */
    public boolean mayWrite() {
        return mayWrite;
    }

    public boolean hasKeys() {
        return keySpecs.length > 0;
    }

    /** What one request does with the keys of a spec. */
    public KeyUse keyUse(KeySpec spec, Request request) {
        return declared.keyUse == null ? spec.use() : declared.keyUse.apply(request);
    }

    /** Its calls on this server. */
    public Tally tally() {
        return tally;
    }

    public String summary() {
        return declared.summary;
    }

    /** How this differs from Valkey's command, or empty. */
    public String difference() {
        return declared.difference;
    }

    /** A command while it is being declared. */
    public static final class Builder {
        private final String name;
        private final String arguments;
        private final Set<Flag> flags = EnumSet.noneOf(Flag.class);
        private final EnumSet<Category> categories = EnumSet.noneOf(Category.class);
        private final List<KeySpec> keySpecs = new ArrayList<>();
        private final List<KeySpec> valueKeys = new ArrayList<>();
        private Predicate<Request> readsValuesIf = _ -> true;
        private @Nullable BiConsumer<Call, Fetcher> otherValues;
        private @Nullable Consumer<Request> preparation;
        private Reach reach = Reach.NOTHING;
        private List<Command> counterparts = List.of();
        private List<Tip> tips = List.of();
        private @Nullable Function<Request, KeyUse> keyUse;
        private @Nullable String event;
        private Scope scope = Scope.KEYS;
        private @Nullable Predicate<Request> locksEveryShardIf;
        private @Nullable Secrets secrets;
        private Predicate<Request> isPassedOn = _ -> false;
        private int arity = 1;
        private boolean runsWhenSubscribed;
        private boolean mayWrite;
        private String summary = "";
        private String difference = "";

        private Builder(String usage) {
            int space = usage.indexOf(' ');
            name = space < 0 ? usage : usage.substring(0, space);
            arguments = usage.substring(name.length()).strip();
        }

        /** The exact number of words, the name included. */
        public Builder arity(int words) {
            arity = words;
            return this;
        }

        public Builder minArity(int words) {
            return arity(-words);
        }

        /** The next argument is a key. */
        public Builder key(KeyUse use) {
            return keys(new KeySpec.Range(use, keySpecs.size() + 1, 1, 1));
        }

        /** Every argument is a key. */
        public Builder allKeys(KeyUse use) {
            return keys(new KeySpec.Range(use, 1, KeySpec.ALL, 1));
        }

        public Builder allKeysButLast(KeyUse use) {
            return keys(new KeySpec.Range(use, 1, KeySpec.ALL_BUT_LAST, 1));
        }

        /** The arguments are keys and values in turns. */
        public Builder keyValuePairs(KeyUse use) {
            return keys(new KeySpec.Range(use, 1, KeySpec.ALL, 2));
        }

        public Builder keys(KeySpec spec) {
            keySpecs.add(spec);
            return spec instanceof KeySpec.Range ? this : flags(Flag.MOVABLEKEYS);
        }

        /** Tells what a request does with its keys, where that depends on its options. */
        public Builder keyUse(Function<Request, KeyUse> keyUse) {
            this.keyUse = keyUse;
            return this;
        }

        /** It reads the values of the keys just declared, so any on disk are fetched beforehand. */
        public Builder withValue() {
            valueKeys.add(keySpecs.getLast());
            return this;
        }

        /** As {@link #withValue}, for the requests that pass a test. */
        public Builder withValueIf(Predicate<Request> test) {
            readsValuesIf = test;
            return withValue();
        }

        /** It reads values that its keys do not name. This finds them, and changes nothing. */
        public Builder readsValues(BiConsumer<Call, Fetcher> finder) {
            otherValues = finder;
            return this;
        }

        /**
         * Slow work to do first, with no shard locked. In MULTI it is done as the request is
         * queued.
         */
        public Builder prepares(Consumer<Request> preparation) {
            this.preparation = preparation;
            return this;
        }

        /** Tells ACL rules what it touches besides its keys and the selected database. */
        public Builder reaches(Reach reach) {
            this.reach = reach;
            return this;
        }

        /**
         * Takes the commands of Redis that give the same power. Rules that were written for Redis
         * cannot know this one, so a user who is denied all of them needs a rule that names it.
         */
        public Builder deniedWith(List<Command> counterparts) {
            this.counterparts = counterparts;
            return this;
        }

        /** Names the keyspace event of its writes, if that is not the command's own name. */
        public Builder notifies(String event) {
            this.event = event;
            return this;
        }

        /** Keeps words out of the command logs and MONITOR. */
        public Builder hides(Secrets secrets) {
            this.secrets = secrets;
            return this;
        }

        public Builder locks(Scope scope) {
            this.scope = scope;
            return this;
        }

        /** It locks every shard for the requests that pass a test, and its keys' for the rest. */
        public Builder locksEveryShardIf(Predicate<Request> test) {
            locksEveryShardIf = test;
            return this;
        }

        public Builder flags(Flag... more) {
            flags.addAll(List.of(more));
            return this;
        }

        public Builder fast() {
            return flags(Flag.FAST);
        }

        /** It may make the data larger. */
        public Builder grows() {
            return flags(Flag.DENYOOM);
        }

        /** It is no write, but a primary passes it on, so it is refused and paused as one is. */
        public Builder passedOn() {
            isPassedOn = _ -> true;
            return this;
        }

        /**
         * It runs a script, whose writes are refused one by one where a write would be.
         *
         * @param asks whether a request's script has not declared that it only reads
         */
        public Builder mayWrite(Predicate<Request> asks) {
            mayWrite = true;
            isPassedOn = asks;
            return this;
        }

        /** It does not depend on the data, so Redis allows it while that is loading or stale. */
        public Builder anytime() {
            return flags(Flag.LOADING, Flag.STALE);
        }

        /** It changes only the client's own state. */
        public Builder ownState() {
            return anytime().flags(Flag.NOSCRIPT, Flag.ALLOW_BUSY);
        }

        public Builder admin() {
            return flags(Flag.ADMIN, Flag.NOSCRIPT).in(Category.ADMIN, Category.DANGEROUS);
        }

        /** It may wait for a key, by {@link Call#tryOrBlock}. */
        public Builder blocking() {
            return flags(Flag.BLOCKING).in(Category.BLOCKING);
        }

        public Builder pubsub() {
            return flags(Flag.PUBSUB).in(Category.PUBSUB);
        }

        /** A RESP2 subscriber may send it: its reply cannot be taken for a message. */
        public Builder evenWhenSubscribed() {
            runsWhenSubscribed = true;
            return this;
        }

        public Builder in(Category... more) {
            categories.addAll(List.of(more));
            return this;
        }

        public Builder tips(Tip... tips) {
            this.tips = List.of(tips);
            return this;
        }

        public Builder summary(String summary) {
            this.summary = summary;
            return this;
        }

        public Builder differs(String difference) {
            this.difference = difference;
            return this;
        }

        public Command runs(Consumer<Call> body) {
            return new Command(this, body);
        }

        /** Finishes a command that is only a name for its subcommands. */
        public Command container() {
            return minArity(2)
                    .runs(
                            _ -> {
                                throw CommandException.wrongArity(name);
                            });
        }
    }
}
