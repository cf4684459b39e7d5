package dev.olivine.server.commands.strings;

import static dev.olivine.server.dispatch.api.AclCategory.STRING;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.KeyUse.READ;

import dev.olivine.server.commands.strings.LongestCommonSubsequence.Run;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.LongSupplier;

/** LCS, which finds the longest common subsequence of two strings. */
public final class LcsCommand {
    private static final long MAX_CELLS = 1L << 32;

    private final LongSupplier maxTableBytes;

    /**
     * Creates the command.
     *
     * @param maxTableBytes the limit that Redis puts on its table of four bytes a cell. The table
     *     here is far smaller, so the limit serves to bound the running time.
     */
    public LcsCommand(LongSupplier maxTableBytes) {
        this.maxTableBytes = maxTableBytes;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "string",
                read("lcs key1 key2 [LEN] [IDX] [MINMATCHLEN length] [WITHMATCHLEN]")
                        .minArity(3)
                        .keys(new KeySpec.Range(READ, 1, 2, 1))
                        .withValue()
                        .in(STRING)
                        .summary("Finds the longest common subsequence of two strings.")
                        .runs(this::lcs));
    }

    private void lcs(Call call) {
        Entry first = nextString(call);
        Entry second = nextString(call);
        boolean length = false;
        boolean indexes = false;
        boolean runLengths = false;
        long minRun = 0;
        while (call.hasNext()) {
            if (call.accept("LEN")) {
                length = true;
            } else if (call.accept("IDX")) {
                indexes = true;
            } else if (call.accept("WITHMATCHLEN")) {
                runLengths = true;
            } else if (call.accept("MINMATCHLEN")) {
                minRun = call.nextLong();
            } else {
                throw CommandException.syntax();
            }
        }
        if (length && indexes) {
            throw CommandException.error(
                    "If you want both the length and indexes, please just use IDX.");
        }
        reserveTable(call, Entry.lengthOrZero(first), Entry.lengthOrZero(second));
        Bytes a = joined(call, first);
        LongestCommonSubsequence common = new LongestCommonSubsequence(a, joined(call, second));
        if (length) {
            call.reply().integer(common.length());
        } else if (indexes) {
            replyRuns(call.reply(), common, minRun, runLengths);
        } else {
            replyText(call.reply(), common, a);
        }
    }

    private void reserveTable(Call call, int aLength, int bLength) {
        long cells = (aLength + 1L) * (bLength + 1L);
        if (cells > Math.min(maxTableBytes.getAsLong() / Integer.BYTES, MAX_CELLS)) {
            throw CommandException.error(
                    "Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len");
        }
        call.memory().require(LongestCommonSubsequence.requiredBytes(aLength, bLength));
    }

    private static Bytes joined(Call call, @Nullable Entry entry) {
        call.memory().require(entry == null ? 0 : entry.joinCost());
        return Entry.valueOrEmpty(entry);
    }

    private static void replyText(Reply reply, LongestCommonSubsequence common, Bytes a) {
        byte[] text = new byte[common.length()];
        int at = 0;
        for (Run run : common.runs().reversed()) {
            System.arraycopy(a.array(), a.offset() + run.aStart(), text, at, run.length());
            at += run.length();
        }
        reply.bulk(text);
    }

    private static void replyRuns(
            Reply reply, LongestCommonSubsequence common, long minRun, boolean lengths) {
        List<Run> runs = common.runs().stream().filter(run -> run.length() >= minRun).toList();
        reply.map(2);
        reply.bulk("matches");
        reply.array(runs.size());
        for (Run run : runs) {
            reply.array(lengths ? 3 : 2);
            for (int start : new int[] {run.aStart(), run.bStart()}) {
                reply.array(2);
                reply.integer(start);
                reply.integer(start + run.length() - 1L);
            }
            if (lengths) {
                reply.integer(run.length());
            }
        }
        reply.field("len", common.length());
    }

    private static @Nullable Entry nextString(Call call) {
        Entry entry = call.db().read(call.nextKey());
        if (entry != null && !entry.isString()) {
            throw CommandException.error("The specified keys must contain string values");
        }
        return entry;
    }
}
