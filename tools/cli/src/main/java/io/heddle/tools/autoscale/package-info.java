/**
 * {@code heddle autoscale}: carries out a {@link io.heddle.tools.scaling.Scaler}'s steps on a real
 * cluster. It touches the ResourceManager's web server, its own state file, and the operator's two
 * programs. All of it runs on one thread.
 */
package io.heddle.tools.autoscale;
