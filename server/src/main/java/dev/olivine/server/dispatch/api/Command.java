package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.session.WriteNeeds;
import dev.olivine.server.telemetry.CommandStats;

import org.jspecify.annotations.Nullable;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A command's one declaration. It drives the arity check, locking, ACL, COMMAND and the manual.
 *
 * <p>Start with {@link #write}, {@link #read} or {@link #control}, from a usage line in the {@link
 * UsageParser} notation, and finish with {@link CommandBuilder#runs}. A subcommand's name is
 * "parent|child".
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

    private static final KeySpec[] NO_KEYS = {};
    private static final Set<AclCategory> WITH_MEMBERS =
            Set.of(AclCategory.SET, AclCategory.SORTEDSET, AclCategory.HASH, AclCategory.GEO);

    private final CommandBuilder declared;
    private CommandStats stats = new CommandStats();
    private Consumer<? super ServerCall> body;
    private boolean copiesRequest;

    // What each request asks is worked out once, and is one read away.
    private final String name;
    private final String event;
    private final int arity;
    private final Set<CommandFlag> flags;
    private final Scope scope;
    private final KeySpec[] lockedKeys;
    private final int soleKey;
    private final KeySpec[] valueKeys;
    private final WriteNeeds needs;
    private final boolean reads;
    private final boolean blocks;
    private final boolean touchesValues;
    private final boolean namesMembers;
    private final @Nullable OffsetHint offsetHint;
    private final boolean mayWaitUnlocked;
    private final @Nullable Consumer<Request> preparation;
    private final @Nullable Predicate<Request> locksEveryShardIf;
    private final boolean isSubcommand;
    private final boolean isMonitoredFirst;

    Command(CommandBuilder declared, Consumer<? super ServerCall> body) {
        this.declared = declared;
        this.body = body;
        this.name = declared.name;
        this.event = declared.event == null ? name : declared.event;
        this.arity = declared.arity;
        this.flags = Collections.unmodifiableSet(declared.flags);
        this.scope = declared.scope;
        this.lockedKeys =
                declared.keySpecs.stream()
                        .filter(spec -> spec.use() != KeyUse.NOT_A_KEY)
                        .toArray(KeySpec[]::new);
        this.soleKey =
                lockedKeys.length == 1
                                && lockedKeys[0] instanceof KeySpec.Range range
                                && range.count() == 1
                        ? range.first()
                        : 0;
        this.valueKeys = declared.valueKeys.toArray(KeySpec[]::new);
        this.needs =
                new WriteNeeds(
                        has(CommandFlag.WRITE),
                        has(CommandFlag.DENYOOM),
                        has(CommandFlag.WRITE) && !declared.runsAtCeiling,
                        declared.runsScript);
        this.reads = has(CommandFlag.READONLY);
        this.blocks = has(CommandFlag.BLOCKING);
        this.touchesValues = !declared.categories.contains(AclCategory.KEYSPACE);
        this.namesMembers = !Collections.disjoint(declared.categories, WITH_MEMBERS);
        this.offsetHint = declared.offsetHint;
        this.preparation = declared.preparation;
        this.locksEveryShardIf = declared.locksEveryShardIf;
        this.mayWaitUnlocked =
                preparation != null
                        || !(hasKeys()
                                || is(CommandTrait.BEGINS_TRANSACTION)
                                || is(CommandTrait.RUNS_TRANSACTION));
        this.isSubcommand = name.contains("|");
        this.isMonitoredFirst = has(CommandFlag.SKIP_MONITOR);
    }

    /** Declares a command that may change keys. */
    public static CommandBuilder write(String usage) {
        return new CommandBuilder(usage).flags(CommandFlag.WRITE).in(AclCategory.WRITE);
    }

    /** Declares a command that only reads keys. */
    public static CommandBuilder read(String usage) {
        return new CommandBuilder(usage).flags(CommandFlag.READONLY).in(AclCategory.READ);
    }

    /** Declares a command about the connection or the server. */
    public static CommandBuilder control(String usage) {
        return new CommandBuilder(usage);
    }

    /** Does any slow work that a request needs first. No shard may be locked. */
    public void prepare(Request request) {
        if (preparation != null) {
            preparation.accept(request);
        }
    }

    /** Runs the body on the request that a call has read, and notes the effect for the log. */
    public void run(ServerCall call) {
        Request request = call.request();
        int database = call.session().database();
        call.keyspace().views().takeBack();
        call.effects().beginCommand();
        call.memory().beginCommand();
        call.events().name(event);
        if (isSubcommand) {
            call.seek(2);
        }
        body.accept(call);
        if (needs.writes()) {
            call.effects().endWrite(database, request);
        }
    }

    /** Gives it another body, made from the one that it has. Only before the server starts. */
    public void redefine(UnaryOperator<Consumer<ServerCall>> change) {
        body = change.apply(body::accept);
    }

    /** Notes that it runs on a copy of its request. Only before the server starts. */
    public void markCopiesRequest() {
        copiesRequest = true;
    }

    /** Returns whether it runs on a copy of its request, which is held until the unit is logged. */
    public boolean copiesRequest() {
        return copiesRequest;
    }

    public String name() {
        return name;
    }

    /** Returns the arguments, in the {@link UsageParser} notation. */
    public String arguments() {
        return declared.arguments;
    }

    /** Returns the number of words with the name, or if negative, minus the least number. */
    public int arity() {
        return arity;
    }

    public boolean accepts(int words) {
        return arity < 0 ? words >= -arity : words == arity;
    }

    public Set<CommandFlag> flags() {
        return flags;
    }

    public boolean has(CommandFlag flag) {
        return declared.flags.contains(flag);
    }

    public boolean is(CommandTrait trait) {
        return declared.traits.contains(trait);
    }

    /** Returns whether the command is declared in a category, which FAST and SLOW never are. */
    public boolean isIn(AclCategory category) {
        return declared.categories.contains(category);
    }

    public Set<AclCategory> categories() {
        Set<AclCategory> categories = EnumSet.copyOf(declared.categories);
        categories.add(has(CommandFlag.FAST) ? AclCategory.FAST : AclCategory.SLOW);
        return categories;
    }

    public WriteNeeds needs() {
        return needs;
    }

    public boolean reads() {
        return reads;
    }

    public boolean blocks() {
        return blocks;
    }

    /** See {@link CommandBuilder#needsSession()}. */
    public boolean needsSession() {
        return declared.needsSession;
    }

    public boolean runsWhenSubscribed() {
        return declared.runsWhenSubscribed;
    }

    /** Returns whether monitors see it as it begins, ahead of the commands that it runs. */
    public boolean isMonitoredFirst() {
        return isMonitoredFirst;
    }

    /**
     * Returns whether it may write, or would be passed on to a replica. Its shards must be locked.
     */
    public boolean isPassedOn(Request request) {
        return needs.writes() || declared.isPassedOn.test(request);
    }

    public Scope scope() {
        return scope;
    }

    public boolean locksEveryShard(Request request) {
        return scope == Scope.EVERY_SHARD
                || (locksEveryShardIf != null && locksEveryShardIf.test(request));
    }

    /** Returns all the specs, as COMMAND lists them. */
    public List<KeySpec> keySpecs() {
        return Collections.unmodifiableList(declared.keySpecs);
    }

    /**
     * Returns the specs that name real keys, and not shard channels. The array must not be changed.
     */
    public KeySpec[] lockedKeys() {
        return lockedKeys;
    }

    /**
     * Returns the index of the key, if every request has exactly one and in one place, or else 0.
     */
    public int soleKey() {
        return soleKey;
    }

    /** Returns whether it works on its keys' values, unlike EXPIRE or DEL. It is only a hint. */
    public boolean touchesValues() {
        return touchesValues;
    }

    /** Returns whether the words after its key may name members of a collection. */
    public boolean namesMembers() {
        return namesMembers;
    }

    public @Nullable OffsetHint offsetHint() {
        return offsetHint;
    }

    /** Returns whether its body or its preparation may count on holding no shard, as SAVE does. */
    public boolean mayWaitUnlocked() {
        return mayWaitUnlocked;
    }

    public boolean hasKeys() {
        return lockedKeys.length > 0;
    }

    /** Returns what one request does with the keys of a spec. */
    public KeyUse keyUse(KeySpec spec, Request request) {
        return declared.keyUse == null ? spec.use() : declared.keyUse.apply(request);
    }

    /** Returns whether it may read a string's value, which may then have to come from disk. */
    public boolean readsValues() {
        return valueKeys.length > 0 || declared.otherValues != null;
    }

    /**
     * Returns the specs of the keys whose values a request reads. The array must not be changed.
     */
    public KeySpec[] valueKeys(Request request) {
        return declared.readsValuesIf.test(request) ? valueKeys : NO_KEYS;
    }

    /** Names the values that a request reads besides those of its {@link #valueKeys}. */
    public void nameOtherValues(ServerCall call, NeededValues values) {
        if (declared.otherValues != null) {
            declared.otherValues.accept(call, values);
        }
    }

    /** Returns a request from a peer's log or stream, in the form that the body reads. */
    public Request fromPeer(Request request) {
        return declared.fromPeer.apply(request);
    }

    /** Returns the name of the keyspace event that its writes give. */
    public String event() {
        return event;
    }

    public SecretArguments secrets() {
        if (declared.secrets != null) {
            return declared.secrets;
        }
        // What may be sent before AUTH may be a way to log in, so it is hidden unless it says more.
        return has(CommandFlag.NO_AUTH) ? SecretArguments.from(1) : SecretArguments.NONE;
    }

    public CommandStats stats() {
        return stats;
    }

    void countAs(Command other) {
        stats = other.stats;
    }

    public List<CommandTip> tips() {
        return declared.tips;
    }

    public String summary() {
        return declared.summary;
    }

    /** Returns how this differs from Valkey's command, or an empty string. */
    public String difference() {
        return declared.difference;
    }

    public boolean isSubcommand() {
        return isSubcommand;
    }

    ExtraAccess extraAccess() {
        return declared.reach;
    }

    public List<Command> counterparts() {
        return declared.counterparts;
    }
}
