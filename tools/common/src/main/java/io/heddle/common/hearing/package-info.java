/** How long a node has been silent, by the time in which the ResourceManager was hearing others. */
package io.heddle.common.hearing;
