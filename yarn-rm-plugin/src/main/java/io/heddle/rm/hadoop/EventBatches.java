package io.heddle.rm.hadoop;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.hadoop.classification.InterfaceAudience;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.jspecify.annotations.Nullable;

/**
 * Hands containers' events to the ResourceManager's dispatcher in batches. A container sends four
 * in its life, and waking the dispatcher for each costs as much as choosing its queue and node.
 *
 * <p>Events keep their order across all threads: whoever sends one that may not wait, or closes a
 * batch, delivers all that came before it. Thread-safe.
 */
@SuppressWarnings("rawtypes") // Hadoop's dispatcher takes raw events.
@InterfaceAudience.Private
public final class EventBatches {
  private final RMContext real;
  private final RMContext batching;

  /** Set only while open: a thread that outlives a failover would keep the old scheduler alive. */
  @SuppressWarnings("ThreadLocalUsage") // Each scheduler has batches of its own.
  private final ThreadLocal<@Nullable Batch> batches = new ThreadLocal<>();

  private final Queue<Event> waiting = new ArrayDeque<>();

  public EventBatches(RMContext real) {
    this.real = real;
    // The interface has some sixty methods, which differ by version.
    batching =
        (RMContext)
            Proxy.newProxyInstance(
                RMContext.class.getClassLoader(), new Class<?>[] {RMContext.class}, new Context());
  }

  /** The real context but for its dispatcher. An attempt gives its context to its containers. */
  public RMContext context() {
    return batching;
  }

  /** The ResourceManager's own context, for other people's code, which may cast it. */
  static RMContext unwrap(RMContext context) {
    Object handler =
        Proxy.isProxyClass(context.getClass()) ? Proxy.getInvocationHandler(context) : context;
    return handler instanceof Context ? ((Context) handler).real() : context;
  }

  /** Lets the calling thread's events wait until it closes the result. Batches may nest. */
  public Batch open() {
    Batch batch = batches.get();
    if (batch == null) {
      batch = new Batch();
      batches.set(batch);
    }
    batch.depth++;
    return batch;
  }

  private void send(Event event) {
    Batch batch = batches.get();
    synchronized (waiting) {
      waiting.add(event);
    }
    if (batch != null) {
      batch.hasEvents = true;
    } else {
      deliver();
    }
  }

  private void deliver() {
    EventHandler<Event> dispatcher = real.getDispatcher().getEventHandler();
    synchronized (waiting) {
      while (!waiting.isEmpty()) {
        dispatcher.handle(waiting.remove());
      }
    }
  }

  /** One thread's batch. */
  public final class Batch {
    private int depth;
    private boolean hasEvents;

    public void close() {
      if (--depth == 0) {
        batches.set(null);
        if (hasEvents) {
          deliver();
        }
      }
    }
  }

  private final class Context implements InvocationHandler, Dispatcher {
    private final EventHandler<Event> sender = EventBatches.this::send;

    RMContext real() {
      return real;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
        throws Throwable {
      if (method.getReturnType() == Dispatcher.class) {
        return this;
      }
      try {
        return method.invoke(real, arguments);
      } catch (InvocationTargetException e) {
        throw e.getTargetException();
      }
    }

    @Override
    public EventHandler<Event> getEventHandler() {
      return sender;
    }

    @Override
    public void register(Class<? extends Enum> type, EventHandler handler) {
      real.getDispatcher().register(type, handler);
    }
  }
}
